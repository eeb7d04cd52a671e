CREATE OR REPLACE FUNCTION celerity_renew_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.revision := md5(gen_random_uuid()::text);
  RETURN NEW;
END
$$;

CREATE OR REPLACE FUNCTION celerity_refuse(reason text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION USING ERRCODE = 'CE001', MESSAGE = reason;
END
$$;

CREATE OR REPLACE FUNCTION celerity_item_size(item jsonb) RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS $$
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
$$;

CREATE OR REPLACE FUNCTION celerity_outgrows(new_item jsonb, old_item jsonb) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  IF pg_column_size(new_item) <= 409555 THEN
    RETURN false;
  END IF;
  RETURN celerity_item_size(new_item) > greatest(409600, celerity_item_size(old_item));
END
$$;

CREATE TABLE IF NOT EXISTS "orders" (
  partition_key text COLLATE "C" NOT NULL,
  sort_key text COLLATE "C" NOT NULL,
  item jsonb NOT NULL,
  revision text,
  CONSTRAINT "orders_pkey_2d6f736cbf1e" PRIMARY KEY (partition_key, sort_key),
  CONSTRAINT celerity_keys CHECK ((CASE WHEN jsonb_typeof(item -> 'customerId') = 'string' THEN item ->> 'customerId' ELSE NULL END = partition_key AND CASE WHEN jsonb_typeof(item -> 'orderId') = 'string' THEN item ->> 'orderId' ELSE NULL END = sort_key) IS TRUE)
);

CREATE OR REPLACE TRIGGER celerity_revision BEFORE UPDATE ON "orders" FOR EACH ROW
  WHEN (new.revision IS NULL OR new.revision = '' OR new.revision = old.revision)
  EXECUTE FUNCTION celerity_renew_revision();

CREATE INDEX IF NOT EXISTS "orders_byStatus_704b84aa1bf0" ON "orders" USING btree (
  (CASE WHEN jsonb_typeof(item -> 'status') = 'string' THEN item ->> 'status' ELSE NULL END COLLATE "C"),
  (CASE WHEN jsonb_typeof(item -> 'placedAt') = 'number' THEN (item -> 'placedAt')::numeric ELSE NULL::numeric END),
  partition_key,
  sort_key
) WHERE CASE WHEN jsonb_typeof(item -> 'status') = 'string' THEN item ->> 'status' ELSE NULL END IS NOT NULL
  AND CASE WHEN jsonb_typeof(item -> 'placedAt') = 'number' THEN (item -> 'placedAt')::numeric ELSE NULL::numeric END IS NOT NULL;

CREATE INDEX IF NOT EXISTS "orders_byId_b3d654b79c8a" ON "orders" USING btree (
  sort_key,
  partition_key
);

CREATE INDEX IF NOT EXISTS "orders_expiry_818afc9dfe05" ON "orders" USING btree (
  (CASE WHEN jsonb_typeof(item -> 'expiresAt') = 'number' THEN (item -> 'expiresAt')::numeric ELSE NULL::numeric END)
) WHERE CASE WHEN jsonb_typeof(item -> 'expiresAt') = 'number' THEN (item -> 'expiresAt')::numeric ELSE NULL::numeric END IS NOT NULL;

CREATE TABLE IF NOT EXISTS "orders_receipts_38e004740c24" (
  partition_key text COLLATE "C" NOT NULL,
  idempotency_key text COLLATE "C" NOT NULL,
  digest text NOT NULL,
  created_at timestamp with time zone NOT NULL,
  CONSTRAINT "orders_receipts_38e004740c24_pkey_872ec98337fe" PRIMARY KEY (partition_key, idempotency_key)
);

CREATE INDEX IF NOT EXISTS "orders_receipts_age_fb4d473f5f12" ON "orders_receipts_38e004740c24" USING btree (created_at);
