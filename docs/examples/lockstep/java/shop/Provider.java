package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.annotations.SerializedName;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The little of Stripe's API that this shop uses. */
final class Provider {

  record Intent(String id, String status, @SerializedName("client_secret") String clientSecret) {}

  private static final HttpClient CLIENT = HttpClient.newBuilder()
    .version(HttpClient.Version.HTTP_1_1)
    .build();
  private static final Pattern SIGNATURE = Pattern.compile("t=(\\d{1,12}),v1=(\\w+).*");

  private Provider() {}

  static Intent call(String method, String path, String form)
    throws IOException, InterruptedException {
    var request = HttpRequest.newBuilder(URI.create(System.getenv("PROVIDER_URL") + path))
      .header("Authorization", "Bearer " + System.getenv("STRIPE_SECRET_KEY"))
      .header("Content-Type", "application/x-www-form-urlencoded")
      .method(method, BodyPublishers.ofString(form))
      .timeout(Duration.ofSeconds(5));
    var response = CLIENT.send(request.build(), BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException("the provider answered " + response.body());
    }
    return new Gson().fromJson(response.body(), Intent.class);
  }

  /** Checks a webhook's Stripe-Signature header. */
  static boolean isSigned(String header, String body) throws GeneralSecurityException {
    var fields = SIGNATURE.matcher(header);
    if (
      !fields.matches() ||
      Math.abs(Instant.now().getEpochSecond() - Long.parseLong(fields.group(1))) > 300
    ) {
      return false;
    }
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(
      new SecretKeySpec(System.getenv("STRIPE_WEBHOOK_SECRET").getBytes(UTF_8), "HmacSHA256")
    );
    String expected = HexFormat.of().formatHex(
      mac.doFinal((fields.group(1) + "." + body).getBytes(UTF_8))
    );
    return MessageDigest.isEqual(expected.getBytes(UTF_8), fields.group(2).getBytes(UTF_8));
  }
}
