--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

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

--
-- Name: celerity_item_size(jsonb); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.celerity_item_size(item jsonb) RETURNS bigint
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
BEGIN
  RETURN 45 - 3 - (SELECT count(*) FROM jsonb_object_keys(item)) + (
    SELECT sum(CASE jsonb_typeof(v)
      WHEN 'string' THEN octet_length(v #>> '{}')
      WHEN 'number' THEN (length(btrim(translate(v::text, '-.', ''), '0')) + 1) / 2 + 1
      WHEN 'array' THEN 3 + jsonb_array_length(v)
      WHEN 'object' THEN 3 + (SELECT coalesce(sum(octet_length(k) + 1), 0) FROM jsonb_object_keys(v) k)
      ELSE 1 END)
    FROM jsonb_path_query(item, 'strict $.**') v);
END
$_$;


--
-- Name: celerity_outgrows(jsonb, jsonb); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.celerity_outgrows(new_item jsonb, old_item jsonb) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
  IF pg_column_size(new_item) <= 409555 THEN
    RETURN false;
  END IF;
  RETURN celerity_item_size(new_item) > greatest(409600, celerity_item_size(old_item));
END
$$;


--
-- Name: celerity_refuse(text); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.celerity_refuse(reason text) RETURNS text
    LANGUAGE plpgsql
    AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = 'CE001', MESSAGE = reason;
END
$$;


--
-- Name: celerity_renew_revision(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.celerity_renew_revision() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  NEW.revision := md5(gen_random_uuid()::text);
  RETURN NEW;
END
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" (
    partition_key numeric NOT NULL,
    sort_key numeric NOT NULL,
    item jsonb NOT NULL,
    revision text,
    CONSTRAINT celerity_keys CHECK ((((
CASE
    WHEN (jsonb_typeof((item -> 'sensor'::text)) = 'number'::text) THEN ((item -> 'sensor'::text))::numeric
    ELSE NULL::numeric
END = partition_key) AND (
CASE
    WHEN (jsonb_typeof((item -> 'at'::text)) = 'number'::text) THEN ((item -> 'at'::text))::numeric
    ELSE NULL::numeric
END = sort_key)) IS TRUE))
);


--
-- Name: Readings.of-sensors_sensors_sensors_sensors_sensor_bb4ccf06bdc4; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."Readings.of-sensors_sensors_sensors_sensors_sensor_bb4ccf06bdc4" (
    partition_key numeric NOT NULL,
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: shop-board; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."shop-board" (
    partition_key text NOT NULL COLLATE pg_catalog."C",
    item jsonb NOT NULL,
    revision text,
    CONSTRAINT celerity_keys CHECK (((
CASE
    WHEN (jsonb_typeof((item -> 'id'::text)) = 'string'::text) THEN (item ->> 'id'::text)
    ELSE NULL::text
END = partition_key) IS TRUE))
);


--
-- Name: shop-board_receipts_f801d05b2ae4; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."shop-board_receipts_f801d05b2ae4" (
    partition_key text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: shop-orders; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."shop-orders" (
    partition_key text NOT NULL COLLATE pg_catalog."C",
    sort_key text NOT NULL COLLATE pg_catalog."C",
    item jsonb NOT NULL,
    revision text,
    CONSTRAINT celerity_keys CHECK ((((
CASE
    WHEN (jsonb_typeof((item -> 'customerId'::text)) = 'string'::text) THEN (item ->> 'customerId'::text)
    ELSE NULL::text
END = partition_key) AND (
CASE
    WHEN (jsonb_typeof((item -> 'orderId'::text)) = 'string'::text) THEN (item ->> 'orderId'::text)
    ELSE NULL::text
END = sort_key)) IS TRUE))
);


--
-- Name: shop-orders_receipts_cae84e0b7a7a; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public."shop-orders_receipts_cae84e0b7a7a" (
    partition_key text NOT NULL COLLATE pg_catalog."C",
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Data for Name: Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (-1.5, -10, '{"at": -10, "sensor": -1.5}', 'cb3d9e54a6b43ea900e81f5b640bf9ee');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (-1.5, -9, '{"at": -9, "sensor": -1.5}', 'ace97649ad2080299ed8a98cb933d034');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (-1.5, 0, '{"at": 0, "sensor": -1.5}', '816aa1df89d95a3ce1429963d95909ad');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (-1.5, 9, '{"at": 9, "sensor": -1.5}', '87f84589e59518b7485d159679fdccfc');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (-1.5, 10, '{"at": 10, "sensor": -1.5}', 'e63a8b0c700ebb919d8b73bc8877d8a8');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (-1.5, 4503599627370496, '{"at": 4503599627370496, "sensor": -1.5}', '72b425a33d5d95c8ca23de5e2381cf5f');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (0, -10, '{"at": -10, "sensor": 0}', 'b8d4d4d2f3b029c7ccd1e5f4362ee8be');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (0, -9, '{"at": -9, "sensor": 0}', '1840bfd7ba37de51eee0c9ea1cb2900c');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (0, 0, '{"at": 0, "sensor": 0}', '56b27245c9eb2fabb104c4a5ce5f7915');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (0, 9, '{"at": 9, "sensor": 0}', '53b268aac242fb43e815af14578e8e1f');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (0, 10, '{"at": 10, "sensor": 0}', '0f9dc5fc020fb7611f35e5e25c9676b6');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (0, 4503599627370496, '{"at": 4503599627370496, "sensor": 0}', '42703c6ba4f169f5e8b34a3321e52d54');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (1000000000000000, -10, '{"at": -10, "sensor": 1000000000000000}', '49759a8b41d45af8f7fb3afdf2eb4c68');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (1000000000000000, -9, '{"at": -9, "sensor": 1000000000000000}', 'cf77f5f713d42126a4e355c4121858f2');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (1000000000000000, 0, '{"at": 0, "sensor": 1000000000000000}', '99147096874ea2fc68be3ef4f5129da3');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (1000000000000000, 9, '{"at": 9, "sensor": 1000000000000000}', '049c0f6b1d0e43253ac23629d7f68d2d');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (1000000000000000, 10, '{"at": 10, "sensor": 1000000000000000}', '9258000494c1b0e9e3df857063853ecd');
INSERT INTO public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" VALUES (1000000000000000, 4503599627370496, '{"at": 4503599627370496, "sensor": 1000000000000000}', 'ba7321d94e83167aa426a77dc5785c1e');


--
-- Data for Name: Readings.of-sensors_sensors_sensors_sensors_sensor_bb4ccf06bdc4; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: shop-board; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public."shop-board" VALUES ('m0', '{"id": "m0", "kind": "memo", "text": "memo", "owner": "ann"}', '307c4fd81d931ef7fb456207be4e01cf');
INSERT INTO public."shop-board" VALUES ('m1', '{"id": "m1", "kind": "memo", "text": "memo", "owner": "ann"}', '2c0db84f76044b49c032f58271187e3f');
INSERT INTO public."shop-board" VALUES ('m2', '{"id": "m2", "kind": "memo", "text": "memo", "owner": "ann"}', '989a1ce5d882fab649f866fe627c3edb');
INSERT INTO public."shop-board" VALUES ('m3', '{"id": "m3", "kind": "memo", "text": "memo", "owner": "ann"}', '91f86c5676503627169e58fc860eb8b3');
INSERT INTO public."shop-board" VALUES ('t0', '{"id": "t0", "kind": "task", "owner": "ann", "title": "task"}', '7c3c9cd35006ce0f11ff003881282171');
INSERT INTO public."shop-board" VALUES ('t1', '{"id": "t1", "kind": "task", "owner": "ann", "title": "task"}', 'a0ed4d96781cff033458684a89b65501');
INSERT INTO public."shop-board" VALUES ('t2', '{"id": "t2", "kind": "task", "owner": "ann", "title": "task"}', 'ee92bf28dde61a0fe64f4316dbc3e48c');
INSERT INTO public."shop-board" VALUES ('t3', '{"id": "t3", "kind": "task", "owner": "ann", "title": "task"}', '596b141e9ccf74a3aa0dfe328c2033ac');


--
-- Data for Name: shop-board_receipts_f801d05b2ae4; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: shop-orders; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public."shop-orders" VALUES ('c', 'full', '{"id": "own id", "_ts": {"n": 1}, "a`b": {"n": 1}, "raw": [1.5, "two", null, {"three": [true]}], "ttl": {"n": 1}, "gift": true, "note": null, "_etag": {"n": 1}, "a.b/c": "", "lines": [{"sku": "s", "sizes": [1000000000000000000000, null], "undeclared": "in a line"}, {"sku": ""}], "title": "名前 \"quoted\" \\ \n 😀", "coupon": "spring", "labels": ["b", "a", "b"], "paidAt": 1772366400123, "status": "paid", "weight": -0.1, "address": {"city": "Oslo"}, "orderId": "full", "__name__": {"n": 1}, "counters": {"a.b": 1, "ttl": 0, "__x__": -2}, "placedAt": "2026-03-01T12:00:00.000000001Z", "expiresAt": 3665822400, "customerId": "c", "totalCents": 100}', 'cf09ef5e2d936de3fc5270624e51b851');
INSERT INTO public."shop-orders" VALUES ('c', 'empty', '{"gift": false, "note": "", "lines": [], "title": "", "labels": [], "status": "pending", "orderId": "empty", "counters": {}, "placedAt": "2026-03-01T12:02:00.000000000Z", "customerId": "c", "totalCents": 200}', 'ca8f9c3d79d910aa4714da63c1168574');
INSERT INTO public."shop-orders" VALUES ('a/b#c?d\e', '..', '{"gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "..", "placedAt": "2026-03-01T12:03:00.000000000Z", "customerId": "a/b#c?d\\e", "totalCents": 300}', 'd06029e55aef77979b5d3c8896f7b822');
INSERT INTO public."shop-orders" VALUES ('__x__', '/', '{"gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "/", "placedAt": "2026-03-01T12:04:00.000000000Z", "customerId": "__x__", "totalCents": 400}', '7a27853caa0744ef491e7765c0f1e956');
INSERT INTO public."shop-orders" VALUES ('😀', '￿', '{"gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "￿", "placedAt": "2026-03-01T12:05:00.000000000Z", "customerId": "😀", "totalCents": 500}', '6d3299e63e6b4ae6ca009b7714b8415c');
INSERT INTO public."shop-orders" VALUES ('😀', '😀', '{"gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "😀", "placedAt": "2026-03-01T12:06:00.000000000Z", "customerId": "😀", "totalCents": 600}', 'd88ae874af2e17f24120d07eb55dda72');
INSERT INTO public."shop-orders" VALUES ('😀', ' ', '{"gift": false, "lines": [], "title": "t", "status": "pending", "orderId": " ", "placedAt": "2026-03-01T12:07:00.000000000Z", "customerId": "😀", "totalCents": 700}', '6ba88b0a8b7131e268d406a8f23eaedd');
INSERT INTO public."shop-orders" VALUES ('é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/', '########################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################', '{"gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "########################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################################", "placedAt": "2026-03-01T12:08:00.000000000Z", "customerId": "é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/é/", "totalCents": 800}', 'a91e191421f44e5c96ebc27112c71196');
INSERT INTO public."shop-orders" VALUES ('rare', 'large integer', '{"gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "large integer", "placedAt": "2026-03-01T12:09:00.000000000Z", "customerId": "rare", "totalCents": 9007199254740993}', '13b4aa7607f3723af23ab57cfabd9601');
INSERT INTO public."shop-orders" VALUES ('rare', 'long number', '{"n": 1.2345678901234567890123456789012345678, "gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "long number", "placedAt": "2026-03-01T12:10:00.000000000Z", "customerId": "rare", "totalCents": 1000}', '7f382c941c7fdd97a018ea8ce81346a7');
INSERT INTO public."shop-orders" VALUES ('rare', 'nested arrays', '{"raw": [["a"], []], "gift": false, "lines": [], "title": "t", "status": "pending", "orderId": "nested arrays", "placedAt": "2026-03-01T12:12:00.000000000Z", "customerId": "rare", "totalCents": 1200}', '00b01d630994332e26153b10a508013b');
INSERT INTO public."shop-orders" VALUES ('c', 'o0', '{"gift": false, "lines": [], "title": "t", "coupon": "spring", "status": "pending", "orderId": "o0", "placedAt": "2026-03-01T12:20:00.000000000Z", "customerId": "c", "totalCents": 2000}', 'b468b3762d85fa4a771443c6cb90020a');
INSERT INTO public."shop-orders" VALUES ('c', 'o1', '{"gift": false, "lines": [], "title": "t", "coupon": "spring", "status": "pending", "orderId": "o1", "placedAt": "2026-03-01T12:20:00.000000000Z", "customerId": "c", "totalCents": 2000}', '4719210705f761b02b5060761a1fb034');
INSERT INTO public."shop-orders" VALUES ('c', 'o2', '{"gift": false, "lines": [], "title": "t", "coupon": "spring", "status": "pending", "orderId": "o2", "placedAt": "2026-03-01T12:20:00.000000000Z", "customerId": "c", "totalCents": 2000}', '1a681663b2eed1ad69cafcb8dff2269a');
INSERT INTO public."shop-orders" VALUES ('c', 'o3', '{"gift": false, "lines": [], "title": "t", "coupon": "spring", "status": "pending", "orderId": "o3", "placedAt": "2026-03-01T12:21:00.000000000Z", "customerId": "c", "totalCents": 2100}', '7804a927d16f3916c621cef82fedeb99');
INSERT INTO public."shop-orders" VALUES ('c', 'o4', '{"gift": false, "lines": [], "title": "t", "coupon": "spring", "status": "pending", "orderId": "o4", "placedAt": "2026-03-01T12:21:00.000000000Z", "customerId": "c", "totalCents": 2100}', '49e9530b9939e212439b401310661dd6');
INSERT INTO public."shop-orders" VALUES ('c', 'o5', '{"gift": false, "lines": [], "title": "t", "coupon": "spring", "status": "pending", "orderId": "o5", "placedAt": "2026-03-01T12:21:00.000000000Z", "customerId": "c", "totalCents": 2100}', 'ca6853c0a99bd34c4732ba2ed5edb890');
INSERT INTO public."shop-orders" VALUES ('c', 'updated', '{"gift": false, "lines": [], "title": "t", "status": "shipped", "address": {"zip": "1", "city": "Rome"}, "orderId": "updated", "placedAt": "2026-03-01T12:31:00.000000000Z", "customerId": "c", "totalCents": 3100}', '5013e2b8e86f8ef42600660d236a346e');
INSERT INTO public."shop-orders" VALUES ('payer', 'account', '{"gift": false, "lines": [], "title": "t", "labels": ["paid"], "status": "pending", "orderId": "account", "counters": {}, "placedAt": "2026-03-01T12:40:00.000000000Z", "customerId": "payer", "totalCents": 3999}', 'f619b66fba76f923ddd5a5e39fb78ac7');
INSERT INTO public."shop-orders" VALUES ('payer', 'entry', '{"gift": false, "note": null, "lines": [], "title": "t", "status": "pending", "weight": 0.5, "orderId": "entry", "counters": {"a": 1, "b": 2}, "placedAt": "2026-03-01T12:41:00.000000000Z", "customerId": "payer", "totalCents": 4100}', '082a97a8f0897797588072fb918f2a50');


--
-- Data for Name: shop-orders_receipts_cae84e0b7a7a; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public."shop-orders_receipts_cae84e0b7a7a" VALUES ('payer', 'payment/1 é', 'd1ba88e0c57a884e757998ec2ebfb120eb0f3954bc80f79209ab742f04609714', '2026-12-26 21:17:45.816225+00');


--
-- Name: Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a Readings.of-sensors_sensors_sensors_sensors_sensor_01c50c619c64; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a"
    ADD CONSTRAINT "Readings.of-sensors_sensors_sensors_sensors_sensor_01c50c619c64" PRIMARY KEY (partition_key, sort_key);


--
-- Name: Readings.of-sensors_sensors_sensors_sensors_sensor_bb4ccf06bdc4 Readings.of-sensors_sensors_sensors_sensors_sensor_924c627da30d; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."Readings.of-sensors_sensors_sensors_sensors_sensor_bb4ccf06bdc4"
    ADD CONSTRAINT "Readings.of-sensors_sensors_sensors_sensors_sensor_924c627da30d" PRIMARY KEY (partition_key, idempotency_key);


--
-- Name: shop-board shop-board_pkey_83a0fe9eaa04; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."shop-board"
    ADD CONSTRAINT "shop-board_pkey_83a0fe9eaa04" PRIMARY KEY (partition_key);


--
-- Name: shop-board_receipts_f801d05b2ae4 shop-board_receipts_f801d05b2ae4_pkey_ca0da9adcb07; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."shop-board_receipts_f801d05b2ae4"
    ADD CONSTRAINT "shop-board_receipts_f801d05b2ae4_pkey_ca0da9adcb07" PRIMARY KEY (partition_key, idempotency_key);


--
-- Name: shop-orders shop-orders_pkey_8872b9c32385; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."shop-orders"
    ADD CONSTRAINT "shop-orders_pkey_8872b9c32385" PRIMARY KEY (partition_key, sort_key);


--
-- Name: shop-orders_receipts_cae84e0b7a7a shop-orders_receipts_cae84e0b7a7a_pkey_5fe56ada3d72; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public."shop-orders_receipts_cae84e0b7a7a"
    ADD CONSTRAINT "shop-orders_receipts_cae84e0b7a7a_pkey_5fe56ada3d72" PRIMARY KEY (partition_key, idempotency_key);


--
-- Name: Readings.of-sensors_sensors_sensors_sensors_sensor_eedaeecc5919; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX "Readings.of-sensors_sensors_sensors_sensors_sensor_eedaeecc5919" ON public."Readings.of-sensors_sensors_sensors_sensors_sensor_bb4ccf06bdc4" USING btree (created_at);


--
-- Name: shop-board_byOwner_efea4a3f96bb; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX "shop-board_byOwner_efea4a3f96bb" ON public."shop-board" USING btree ((
CASE
    WHEN (jsonb_typeof((item -> 'owner'::text)) = 'string'::text) THEN (item ->> 'owner'::text)
    ELSE NULL::text
END) COLLATE "C", (
CASE
    WHEN (jsonb_typeof((item -> 'kind'::text)) = 'string'::text) THEN (item ->> 'kind'::text)
    ELSE NULL::text
END) COLLATE "C", partition_key) WHERE ((
CASE
    WHEN (jsonb_typeof((item -> 'owner'::text)) = 'string'::text) THEN (item ->> 'owner'::text)
    ELSE NULL::text
END IS NOT NULL) AND (
CASE
    WHEN (jsonb_typeof((item -> 'kind'::text)) = 'string'::text) THEN (item ->> 'kind'::text)
    ELSE NULL::text
END IS NOT NULL));


--
-- Name: shop-board_receipts_age_e75896860ecc; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX "shop-board_receipts_age_e75896860ecc" ON public."shop-board_receipts_f801d05b2ae4" USING btree (created_at);


--
-- Name: shop-orders_byCoupon_aec9cbb99d9f; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX "shop-orders_byCoupon_aec9cbb99d9f" ON public."shop-orders" USING btree ((
CASE
    WHEN (jsonb_typeof((item -> 'coupon'::text)) = 'string'::text) THEN (item ->> 'coupon'::text)
    ELSE NULL::text
END) COLLATE "C", partition_key, sort_key) WHERE (
CASE
    WHEN (jsonb_typeof((item -> 'coupon'::text)) = 'string'::text) THEN (item ->> 'coupon'::text)
    ELSE NULL::text
END IS NOT NULL);


--
-- Name: shop-orders_byStatus_ece0127bc60c; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX "shop-orders_byStatus_ece0127bc60c" ON public."shop-orders" USING btree ((
CASE
    WHEN (jsonb_typeof((item -> 'status'::text)) = 'string'::text) THEN (item ->> 'status'::text)
    ELSE NULL::text
END) COLLATE "C", (
CASE
    WHEN (jsonb_typeof((item -> 'placedAt'::text)) = 'string'::text) THEN (item ->> 'placedAt'::text)
    ELSE NULL::text
END) COLLATE "C", partition_key, sort_key) WHERE ((
CASE
    WHEN (jsonb_typeof((item -> 'status'::text)) = 'string'::text) THEN (item ->> 'status'::text)
    ELSE NULL::text
END IS NOT NULL) AND (
CASE
    WHEN (jsonb_typeof((item -> 'placedAt'::text)) = 'string'::text) THEN (item ->> 'placedAt'::text)
    ELSE NULL::text
END IS NOT NULL));


--
-- Name: shop-orders_expiry_2ec3199889c8; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX "shop-orders_expiry_2ec3199889c8" ON public."shop-orders" USING btree ((
CASE
    WHEN (jsonb_typeof((item -> 'expiresAt'::text)) = 'number'::text) THEN ((item -> 'expiresAt'::text))::numeric
    ELSE NULL::numeric
END)) WHERE (
CASE
    WHEN (jsonb_typeof((item -> 'expiresAt'::text)) = 'number'::text) THEN ((item -> 'expiresAt'::text))::numeric
    ELSE NULL::numeric
END IS NOT NULL);


--
-- Name: shop-orders_receipts_age_9f11c7afa91b; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX "shop-orders_receipts_age_9f11c7afa91b" ON public."shop-orders_receipts_cae84e0b7a7a" USING btree (created_at);


--
-- Name: Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a celerity_revision; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER celerity_revision BEFORE UPDATE ON public."Readings.of-sensors_sensors_sensors_sensors_sensor_b195d106a34a" FOR EACH ROW WHEN (((new.revision IS NULL) OR (new.revision = ''::text) OR (new.revision = old.revision))) EXECUTE FUNCTION public.celerity_renew_revision();


--
-- Name: shop-board celerity_revision; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER celerity_revision BEFORE UPDATE ON public."shop-board" FOR EACH ROW WHEN (((new.revision IS NULL) OR (new.revision = ''::text) OR (new.revision = old.revision))) EXECUTE FUNCTION public.celerity_renew_revision();


--
-- Name: shop-orders celerity_revision; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER celerity_revision BEFORE UPDATE ON public."shop-orders" FOR EACH ROW WHEN (((new.revision IS NULL) OR (new.revision = ''::text) OR (new.revision = old.revision))) EXECUTE FUNCTION public.celerity_renew_revision();


--
-- PostgreSQL database dump complete
--


UPDATE public."Readings.of-sensors_sensors_sensors_sensors_sensor_bb4ccf06bdc4" SET created_at = now();
UPDATE public."shop-board_receipts_f801d05b2ae4" SET created_at = now();
UPDATE public."shop-orders_receipts_cae84e0b7a7a" SET created_at = now();
