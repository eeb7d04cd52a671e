package drift

import (
	"fmt"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

const cannotPut = ", so the item cannot be put back"

// templates checks the composed fields. It leaves fields as a put would write them: with the
// parts that only the key holds, and with the index fields that the parts compose.
func (in *inspector) templates(e *keytemplate.Entity, item driver.Value, fields map[string]driver.Value) {
	values := e.ValuesOf(item)
	key, _ := checked.Keys(in.datastore).Of(item)
	for slot, part := range e.Fit(key) {
		if slot < e.KeyParts && values[slot].Kind() == driver.Absent {
			values[slot], fields[e.Names[slot]] = part, part
		}
	}
	if t := e.Differs(values, key); t != nil {
		in.note(breaks, checked.Child("", t.Field), "a key that is not what its template makes of the item's fields")
	} else if _, err := e.Key(values); err != nil {
		in.note(breaks, checked.Child("", in.datastore.PartitionKey.Name.Value), err.Error()+cannotPut)
	}
	for i, t := range e.Indexed {
		path, stored := checked.Child("", t.Field), e.Stored(values, i)
		if delete(fields, t.Field); t.Lacking(values) != nil {
			if stored.Kind() == driver.String {
				fields[t.Field] = stored
				in.note(misleads, path, "stored without all of its parts, so it may be stale; a put keeps it as it is")
			}
			continue
		}
		composed, err := t.Compose(values)
		switch {
		case err != nil:
			in.note(breaks, path, err.Error()+cannotPut)
			continue
		case keytemplate.Lacks(stored):
			in.note(breaks, path, "absent though its parts are stored, so the index lacks the item; a put mends it")
		case stored != composed:
			in.note(breaks, path, "stale: not what its template makes of the item's fields; a put mends it")
		}
		fields[t.Field] = composed
	}
}

// keys notes the key and index values that a put refuses or respells. Such an item was stored before the
// index was added, or by another program.
func (in *inspector) keys(kind checked.Kind, fields map[string]driver.Value) {
	ds := in.datastore
	for _, f := range kind.Fields {
		name := f.Name.Value
		isKey := name == ds.PartitionKey.Name.Value || ds.SortKey != nil && name == ds.SortKey.Name.Value
		if (isKey || in.blueprint.Go.Fields[f].KeyPart) && in.isRespelled(f, fields[name]) {
			in.note(breaks, checked.Child("", name), "a key that would be written back in another spelling")
		}
	}
	table := in.key(ds.PartitionKey, "a key", fields, kind) + in.key(ds.SortKey, "a key", fields, kind)
	for _, index := range ds.Indexes {
		row := table
		for _, f := range []*schema.Field{index.Partition, index.Sort} {
			if f != ds.PartitionKey && f != ds.SortKey {
				row += in.key(f, "an index field", fields, kind)
			}
		}
		if row > checked.MaxIndexRowSize {
			in.note(breaks, checked.Child("", index.Partition.Name.Value),
				fmt.Sprintf("the keys and the fields of index %q are over %d bytes together", index.Name.Value, checked.MaxIndexRowSize)+cannotPut)
		}
	}
}

func (in *inspector) isRespelled(key *schema.Field, v driver.Value) bool {
	tagged := in.blueprint.Go.Fields[key]
	if form := scalar.TimeNamed(tagged.Time); form != nil {
		t, _, err := form.Parse(v.Text())
		return err == nil && form.Format(t) != v.Text()
	}
	if v.Kind() != driver.Number || tagged.Int64 {
		return false
	}
	f, _ := scalar.Float64(v.Text()) // A number that does not fit is noted already.
	return scalar.Respells(v.Text(), f)
}

// key checks one field, which may be nil, and returns its size if a put accepts it.
func (in *inspector) key(f *schema.Field, role string, fields map[string]driver.Value, kind checked.Kind) (size int) {
	if f == nil || keytemplate.Lacks(fields[f.Name.Value]) { // A put drops a null.
		return 0
	}
	v, cause := fields[f.Name.Value], ""
	switch {
	case v.Kind().String() != string(f.Type):
		if checked.FieldNamed(kind.Fields, f.Name.Value) != nil {
			return 0 // It does not decode, which is noted already.
		}
		cause = "is not a " + string(f.Type)
	case v.Text() == "":
		cause = "is empty"
	case len(v.Text()) > checked.MaxKeySize:
		cause = fmt.Sprintf("is over %d bytes", checked.MaxKeySize)
	default:
		return v.Size()
	}
	in.note(breaks, checked.Child("", f.Name.Value), role+" that "+cause+cannotPut)
	return 0
}
