package firestore

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admin "cloud.google.com/go/firestore/apiv1/admin"
	"cloud.google.com/go/firestore/apiv1/admin/adminpb"
	"google.golang.org/api/option"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
)

// surveyor compares one table's definitions with the database.
type surveyor struct {
	*table
	admin *admin.FirestoreAdminClient
}

// survey finds no gap on the emulator, which has no admin API and needs no index.
func (t *table) survey(ctx context.Context) ([]gap, error) {
	if t.err != nil {
		return nil, t.err
	}
	// The admin API has the same endpoint and scopes. Closing this client would close the caller's.
	client, err := admin.NewFirestoreAdminClient(ctx, option.WithGRPCConn(t.connection()))
	if err != nil {
		return nil, err
	}
	gaps, err := surveyor{t, client}.all(ctx)
	switch {
	case status.Code(err) == codes.Unimplemented:
		return nil, nil
	case err != nil:
		return nil, harmless(ctx, nameRole(err, "roles/datastore.viewer"))
	}
	return gaps, nil
}

func (s surveyor) all(ctx context.Context) (gaps []gap, err error) {
	wanted := firestoreindex.Of(s.schema)
	var live []*adminpb.Index
	for index, err := range s.admin.ListIndexes(ctx, &adminpb.ListIndexesRequest{Parent: s.group(s.collection)}, once{}).All() {
		if err != nil {
			return nil, err
		}
		// The list may hold the indexes of other collections too.
		if strings.Contains(index.GetName(), "/collectionGroups/"+s.collection+"/indexes/") {
			live = append(live, index)
		}
	}
	for _, index := range wanted.Indexes {
		gaps = append(gaps, s.composite(index, live)...)
	}
	for _, override := range wanted.Overrides {
		name := s.group(override.CollectionGroup) + "/fields/" + override.FieldPath
		field, err := s.admin.GetField(ctx, &adminpb.GetFieldRequest{Name: name}, once{})
		if err != nil {
			return nil, err
		}
		switch {
		case override.TTL:
			gaps = append(gaps, s.timeToLive(override, name, field)...)
		case len(override.Indexes) == 0:
			gaps = append(gaps, s.exemption(override, name, field)...)
		default:
			gaps = append(gaps, s.singleField(override, name, field)...)
		}
	}
	return gaps, nil
}

func (s surveyor) group(collection string) string {
	return s.database + "/collectionGroups/" + collection
}

func purpose(serves string) string {
	if serves == "" {
		return "the table's keys"
	}
	return fmt.Sprintf("index %q", serves)
}

func (s surveyor) composite(wanted firestoreindex.Index, live []*adminpb.Index) []gap {
	index := &adminpb.Index{QueryScope: adminpb.Index_COLLECTION}
	var words []string
	for _, field := range wanted.Fields {
		index.Fields = append(index.Fields, ordered(field.FieldPath, field.Order))
		words = append(words, field.FieldPath+" "+strings.ToLower(field.Order))
	}
	what := fmt.Sprintf("the composite index (%s) for %s", strings.Join(words, ", "), purpose(wanted.Serves))
	if found := findIndex(live, index.Fields); found != nil {
		return unready(what, found)
	}
	return []gap{{text: what + " is missing", mend: func(ctx context.Context) error {
		_, err := s.admin.CreateIndex(ctx, &adminpb.CreateIndexRequest{Parent: s.group(s.collection), Index: index}, once{})
		return err
	}}}
}

// singleField asks only for the ascending index, which is the one that queries use. The
// field's others are sent along, since an update replaces them all.
func (s surveyor) singleField(wanted firestoreindex.Override, name string, live *adminpb.Field) []gap {
	what := fmt.Sprintf("the ascending index of field %s for %s", wanted.FieldPath, purpose(wanted.Serves))
	fields := []*adminpb.Index_IndexField{ordered(wanted.FieldPath, firestoreindex.Ascending)}
	var indexes []*adminpb.Index
	for _, index := range live.GetIndexConfig().GetIndexes() {
		for _, field := range index.GetFields() {
			field.FieldPath = wanted.FieldPath // An inherited index has the path "*".
		}
		indexes = append(indexes, &adminpb.Index{QueryScope: index.GetQueryScope(), Fields: index.GetFields()})
	}
	if found := findIndex(live.GetIndexConfig().GetIndexes(), fields); found != nil {
		return unready(what, found)
	}
	indexes = append(indexes, &adminpb.Index{QueryScope: adminpb.Index_COLLECTION, Fields: fields})
	return []gap{{text: what + " is missing", mend: s.update(&adminpb.Field{Name: name, IndexConfig: &adminpb.Field_IndexConfig{Indexes: indexes}}, "index_config")}}
}

func (s surveyor) timeToLive(wanted firestoreindex.Override, name string, live *adminpb.Field) []gap {
	what := fmt.Sprintf("the time-to-live policy on field %s of collection %s", wanted.FieldPath, wanted.CollectionGroup)
	if live.GetTtlConfig().GetState() == adminpb.Field_TtlConfig_NEEDS_REPAIR {
		return []gap{{text: what + " failed to apply: see its operation, and delete it", broken: true}}
	}
	if live.GetTtlConfig() != nil {
		return nil
	}
	field, receipts := &adminpb.Field{Name: name, TtlConfig: &adminpb.Field_TtlConfig{}}, wanted.CollectionGroup != s.collection
	if !live.GetIndexConfig().GetUsesAncestorConfig() { // Indexes that somebody gave the field itself stay.
		return []gap{{text: what + " is missing", mend: s.update(field, "ttl_config"), optional: receipts}}
	}
	field.IndexConfig = &adminpb.Field_IndexConfig{}
	return []gap{{text: what + " is missing", mend: func(ctx context.Context) error {
		err := s.update(field, "ttl_config", "index_config")(ctx)
		if receipts && lacksBilling(err) {
			// Receipts that stay only take room. The exemption shows a later survey that Provision has been here.
			return s.exempt(name)(ctx)
		}
		return err
	}}}
}

// exemption leaves a field alone that somebody gave indexes of its own.
func (s surveyor) exemption(wanted firestoreindex.Override, name string, live *adminpb.Field) []gap {
	if config := live.GetIndexConfig(); !config.GetUsesAncestorConfig() || len(config.GetIndexes()) == 0 {
		return nil
	}
	return []gap{{text: fmt.Sprintf("field %s is not exempt from indexing", wanted.FieldPath), mend: s.exempt(name), optional: true}}
}

func (s surveyor) exempt(name string) func(context.Context) error {
	return s.update(&adminpb.Field{Name: name, IndexConfig: &adminpb.Field_IndexConfig{}}, "index_config")
}

func (s surveyor) update(field *adminpb.Field, paths ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := s.admin.UpdateField(ctx, &adminpb.UpdateFieldRequest{Field: field, UpdateMask: &fieldmaskpb.FieldMask{Paths: paths}}, once{})
		return err
	}
}

func ordered(path, order string) *adminpb.Index_IndexField {
	return &adminpb.Index_IndexField{FieldPath: path, ValueMode: &adminpb.Index_IndexField_Order_{
		Order: adminpb.Index_IndexField_Order(adminpb.Index_IndexField_Order_value[order]),
	}}
}

// findIndex allows for the document's name, which Firestore appends in the last field's direction.
func findIndex(live []*adminpb.Index, fields []*adminpb.Index_IndexField) *adminpb.Index {
	withName := append(slices.Clip(fields), &adminpb.Index_IndexField{FieldPath: nameField, ValueMode: fields[len(fields)-1].ValueMode})
	same := func(a, b *adminpb.Index_IndexField) bool {
		return a.GetFieldPath() == b.GetFieldPath() && a.GetOrder() == b.GetOrder()
	}
	for _, index := range live {
		if index.GetQueryScope() == adminpb.Index_COLLECTION && index.GetApiScope() == adminpb.Index_ANY_API &&
			(slices.EqualFunc(index.GetFields(), fields, same) || slices.EqualFunc(index.GetFields(), withName, same)) {
			return index
		}
	}
	return nil
}
