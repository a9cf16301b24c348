-- A sale in yen, as release e04990a of lastseat-server stored it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.bookings (
    id bigint NOT NULL,
    seat_id bigint,
    user_id text NOT NULL,
    status text DEFAULT 'HELD'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    event_id bigint NOT NULL,
    hold_key text NOT NULL,
    asked text NOT NULL,
    quantity integer NOT NULL,
    returned integer DEFAULT 0 NOT NULL,
    amount bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    payment_id text,
    check_at timestamp with time zone
);
CREATE SEQUENCE public.bookings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.bookings_id_seq OWNED BY public.bookings.id;
CREATE TABLE public.buyers (
    event_id bigint NOT NULL,
    user_id text NOT NULL
);
CREATE TABLE public.events (
    id bigint NOT NULL,
    price bigint NOT NULL,
    hold_for interval NOT NULL,
    buyer_limit integer NOT NULL,
    release_on_decline boolean NOT NULL,
    map_lag interval NOT NULL,
    room_size integer NOT NULL,
    room_lease interval NOT NULL,
    cancelled boolean DEFAULT false NOT NULL
);
CREATE TABLE public.group_seats (
    booking_id bigint NOT NULL,
    seat_id bigint NOT NULL
);
CREATE TABLE public.lastseat_migrations (
    name text NOT NULL
);
CREATE TABLE public.places (
    user_id text NOT NULL,
    event_id bigint NOT NULL,
    place bigint NOT NULL,
    state text DEFAULT 'WAITING'::text NOT NULL,
    lease_ends timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.places_place_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.places_place_seq OWNED BY public.places.place;
CREATE TABLE public.refunds (
    id bigint NOT NULL,
    booking_id bigint NOT NULL,
    payment_id text NOT NULL,
    amount bigint NOT NULL,
    status text DEFAULT 'OWED'::text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    check_at timestamp with time zone
);
CREATE SEQUENCE public.refunds_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.refunds_id_seq OWNED BY public.refunds.id;
CREATE TABLE public.rooms (
    event_id bigint NOT NULL,
    size integer NOT NULL,
    lease interval NOT NULL,
    front bigint DEFAULT 0 NOT NULL,
    sold_out boolean DEFAULT false NOT NULL,
    next_round timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.seats (
    id bigint NOT NULL,
    event_id bigint NOT NULL,
    code text NOT NULL,
    status text DEFAULT 'AVAILABLE'::text NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    held_by text,
    hold_key text,
    hold_expires_at timestamp with time zone
);
CREATE SEQUENCE public.seats_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.seats_id_seq OWNED BY public.seats.id;
CREATE TABLE public.tickets (
    id bigint NOT NULL,
    booking_id bigint NOT NULL,
    seat_id bigint,
    event_id bigint NOT NULL,
    status text DEFAULT 'VALID'::text NOT NULL,
    mail_at timestamp with time zone
);
CREATE SEQUENCE public.tickets_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tickets_id_seq OWNED BY public.tickets.id;
ALTER TABLE ONLY public.bookings ALTER COLUMN id SET DEFAULT nextval('public.bookings_id_seq'::regclass);
ALTER TABLE ONLY public.places ALTER COLUMN place SET DEFAULT nextval('public.places_place_seq'::regclass);
ALTER TABLE ONLY public.refunds ALTER COLUMN id SET DEFAULT nextval('public.refunds_id_seq'::regclass);
ALTER TABLE ONLY public.seats ALTER COLUMN id SET DEFAULT nextval('public.seats_id_seq'::regclass);
ALTER TABLE ONLY public.tickets ALTER COLUMN id SET DEFAULT nextval('public.tickets_id_seq'::regclass);
INSERT INTO public.bookings VALUES (1, 1, 'ann', 'SOLD', '2026-12-29 20:38:48.519568+00', 1, '438c0f8d8482e6d06bfc3089-1', 'A1 A2', 2, 0, 10000, '2026-12-29 20:48:48.519342+00', 'pi_b1e0146fe4126e55594305dd', NULL);
INSERT INTO public.bookings VALUES (2, 3, 'bob', 'SOLD', '2026-12-29 20:38:48.576487+00', 1, '438c0f8d8482e6d06bfc3089-2', 'A3', 1, 1, 5000, '2026-12-29 20:48:48.576229+00', 'pi_40db17568b1d6e55594305dd', NULL);
INSERT INTO public.bookings VALUES (3, 4, 'cat', 'HELD', '2026-12-29 20:38:48.61059+00', 1, '438c0f8d8482e6d06bfc3089-3', 'A4', 1, 0, 5000, '2026-12-29 20:48:48.610398+00', NULL, NULL);
INSERT INTO public.events VALUES (1, 5000, '00:10:00', 0, false, '00:00:05', 0, '00:05:00', false);
INSERT INTO public.events VALUES (2, 5000, '00:10:00', 0, false, '00:00:05', 1, '00:05:00', false);
INSERT INTO public.group_seats VALUES (1, 1);
INSERT INTO public.group_seats VALUES (1, 2);
INSERT INTO public.lastseat_migrations VALUES ('sales-1');
INSERT INTO public.lastseat_migrations VALUES ('fence-1');
INSERT INTO public.lastseat_migrations VALUES ('waiting-room-1');
INSERT INTO public.refunds VALUES (1, 2, 'pi_40db17568b1d6e55594305dd', 5000, 'PAID', 0, NULL);
INSERT INTO public.rooms VALUES (2, 1, '00:05:00', 0, false, '2026-12-29 20:38:48.515089+00');
INSERT INTO public.seats VALUES (5, 1, 'A5', 'AVAILABLE', 0, NULL, NULL, NULL);
INSERT INTO public.seats VALUES (6, 2, 'B1', 'AVAILABLE', 0, NULL, NULL, NULL);
INSERT INTO public.seats VALUES (1, 1, 'A1', 'SOLD', 2, 'ann', '438c0f8d8482e6d06bfc3089-1', '2026-12-29 20:48:48.519342+00');
INSERT INTO public.seats VALUES (2, 1, 'A2', 'SOLD', 2, 'ann', '438c0f8d8482e6d06bfc3089-1', '2026-12-29 20:48:48.519342+00');
INSERT INTO public.seats VALUES (3, 1, 'A3', 'AVAILABLE', 2, NULL, NULL, NULL);
INSERT INTO public.seats VALUES (4, 1, 'A4', 'HELD', 1, 'cat', '438c0f8d8482e6d06bfc3089-3', '2026-12-29 20:48:48.610398+00');
INSERT INTO public.tickets VALUES (1, 1, 1, 1, 'VALID', NULL);
INSERT INTO public.tickets VALUES (2, 1, 2, 1, 'VALID', NULL);
INSERT INTO public.tickets VALUES (3, 2, 3, 1, 'VOID', NULL);
SELECT pg_catalog.setval('public.bookings_id_seq', 3, true);
SELECT pg_catalog.setval('public.places_place_seq', 1, false);
SELECT pg_catalog.setval('public.refunds_id_seq', 1, true);
SELECT pg_catalog.setval('public.seats_id_seq', 6, true);
SELECT pg_catalog.setval('public.tickets_id_seq', 3, true);
ALTER TABLE ONLY public.bookings
    ADD CONSTRAINT bookings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bookings
    ADD CONSTRAINT bookings_user_id_hold_key_key UNIQUE (user_id, hold_key);
ALTER TABLE ONLY public.buyers
    ADD CONSTRAINT buyers_pkey PRIMARY KEY (event_id, user_id);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.group_seats
    ADD CONSTRAINT group_seats_pkey PRIMARY KEY (booking_id, seat_id);
ALTER TABLE ONLY public.lastseat_migrations
    ADD CONSTRAINT lastseat_migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.places
    ADD CONSTRAINT places_pkey PRIMARY KEY (user_id, event_id);
ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rooms
    ADD CONSTRAINT rooms_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_event_id_code_key UNIQUE (event_id, code);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (id);
CREATE INDEX bookings_to_check ON public.bookings USING btree (id) WHERE (check_at IS NOT NULL);
CREATE UNIQUE INDEX one_ticket_per_seat ON public.tickets USING btree (seat_id) WHERE (status <> 'VOID'::text);
CREATE INDEX places_in_line ON public.places USING btree (event_id, place);
CREATE INDEX refunds_to_check ON public.refunds USING btree (id) WHERE (check_at IS NOT NULL);
CREATE INDEX seats_held ON public.seats USING btree (hold_expires_at) WHERE (status = 'HELD'::text);
CREATE INDEX tickets_of_booking ON public.tickets USING btree (booking_id);
CREATE INDEX tickets_of_event ON public.tickets USING btree (event_id);
CREATE INDEX tickets_to_mail ON public.tickets USING btree (id) WHERE (mail_at IS NOT NULL);
ALTER TABLE ONLY public.bookings
    ADD CONSTRAINT bookings_seat_id_fkey FOREIGN KEY (seat_id) REFERENCES public.seats(id);
ALTER TABLE ONLY public.group_seats
    ADD CONSTRAINT group_seats_booking_id_fkey FOREIGN KEY (booking_id) REFERENCES public.bookings(id);
ALTER TABLE ONLY public.group_seats
    ADD CONSTRAINT group_seats_seat_id_fkey FOREIGN KEY (seat_id) REFERENCES public.seats(id);
ALTER TABLE ONLY public.refunds
    ADD CONSTRAINT refunds_booking_id_fkey FOREIGN KEY (booking_id) REFERENCES public.bookings(id);
ALTER TABLE ONLY public.rooms
    ADD CONSTRAINT rooms_event_id_fkey FOREIGN KEY (event_id) REFERENCES public.events(id);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_event_id_fkey FOREIGN KEY (event_id) REFERENCES public.events(id);
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_booking_id_fkey FOREIGN KEY (booking_id) REFERENCES public.bookings(id);
ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_seat_id_fkey FOREIGN KEY (seat_id) REFERENCES public.seats(id);
