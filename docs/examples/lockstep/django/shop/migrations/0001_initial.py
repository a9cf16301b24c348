import uuid

from django.db import migrations, models
import django.db.models.deletion


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("price", models.PositiveIntegerField()),
                ("hold_for", models.DurationField()),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.TextField()),
                (
                    "event",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="shop.event"),
                ),
            ],
            options={
                "unique_together": {("event", "code")},
            },
        ),
        migrations.CreateModel(
            name="Booking",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("user", models.TextField()),
                ("idempotency_key", models.TextField()),
                ("status", models.TextField(default="held")),
                ("expires_at", models.DateTimeField()),
                ("payment_id", models.TextField(null=True, unique=True)),
                ("client_secret", models.TextField(default="")),
                ("payment_undone", models.BooleanField(default=False)),
                (
                    "seat",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="shop.seat"),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="booking",
            index=models.Index(
                condition=models.Q(
                    ("payment_id__isnull", False),
                    ("payment_undone", False),
                    models.Q(("status", "sold"), _negated=True),
                ),
                fields=["id"],
                name="unfinished",
            ),
        ),
        migrations.AlterUniqueTogether(
            name="booking",
            unique_together={("user", "idempotency_key")},
        ),
    ]
