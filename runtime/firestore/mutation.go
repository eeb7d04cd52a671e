package firestore

import (
	"math"
	"slices"
	"strconv"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

// needsRead reports whether Firestore cannot check or apply a write by itself.
func (t *table) needsRead(w *driver.Write) bool {
	g := w.Guard
	if g.If.Op != 0 || g.Exists && g.NotExists || g.Unchanged && document.UpdateTime(g.Revision) == nil {
		return true
	}
	return slices.ContainsFunc(w.Updates, func(u driver.Update) bool { return u.Unsure || !t.appliesBlind(u) })
}

func (t *table) appliesBlind(u driver.Update) bool {
	switch u.Kind {
	case driver.Set, driver.Remove:
		return true
	case driver.Increment:
		// The expiry's timestamp must follow the sum, and so large a step is all but sure to leave the range.
		step, _ := strconv.ParseFloat(u.Value.Text(), 64)
		return !u.Integer && !u.Decimal && !t.isTimeToLive(u.Path) && math.Abs(step) < 1<<52 && document.Scalar(u.Value) != nil
	case driver.SetIfAbsent, driver.Append, driver.AddMembers, driver.DeleteMembers:
		fallthrough // Firestore's own union neither sorts nor keeps repeats, and it overwrites what is no array.
	default:
		return false
	}
}

// blind returns a write that needs no read.
func (t *table) blind(w *driver.Write) (*pb.Write, error) {
	if w.Kind == driver.CheckItem {
		return t.check(w.Key, w.Guard), nil
	}
	m, err := t.mutation(w, w.Updates)
	switch {
	case err != nil:
		return nil, err
	case w.Guard.Unchanged:
		m.CurrentDocument = unchanged(w.Guard.Revision)
	case w.Guard.Exists || w.Guard.NotExists:
		m.CurrentDocument = exists(w.Guard.Exists)
	}
	return m, nil
}

// evaluated returns a write that holds only while the item is as it was read. The result is that of eval.Apply.
func (t *table) evaluated(w *driver.Write, stored driver.Item, result driver.Value) (*pb.Write, error) {
	if w.Kind == driver.CheckItem {
		found := stored.Fields.Kind() != driver.Absent
		return t.check(w.Key, driver.Guard{Exists: found, Unchanged: found, Revision: stored.Revision}), nil
	}
	var updates []driver.Update
	for _, u := range w.Updates {
		v := result.At(u.Path)
		if u.Kind == driver.Increment && !u.Decimal {
			// Fractions follow the store's arithmetic, so that a sum stays a number to Firestore.
			v = document.Round(v)
		}
		if v.Kind() != driver.Absent {
			updates = append(updates, driver.Update{Kind: driver.Set, Path: u.Path, Value: v})
		} else if stored.Fields.At(u.Path).Kind() != driver.Absent {
			updates = append(updates, driver.Update{Kind: driver.Remove, Path: u.Path})
		}
	}
	m, err := t.mutation(w, updates)
	if err != nil {
		return nil, err
	}
	if m.CurrentDocument = exists(false); stored.Fields.Kind() != driver.Absent {
		m.CurrentDocument = unchanged(stored.Revision)
	}
	return m, nil
}

// check returns a write that changes nothing, and so keeps the update time: an update of no
// fields, or unless the guard needs the item, the delete of a document that must be missing.
func (t *table) check(key driver.Key, g driver.Guard) *pb.Write {
	if !g.Exists {
		return &pb.Write{Operation: &pb.Write_Delete{Delete: t.name(key)}, CurrentDocument: exists(false)}
	}
	m := &pb.Write{Operation: &pb.Write_Update{Update: &pb.Document{Name: t.name(key)}}, UpdateMask: new(pb.DocumentMask), CurrentDocument: exists(true)}
	if g.Unchanged {
		m.CurrentDocument = unchanged(g.Revision)
	}
	return m
}

func exists(wanted bool) *pb.Precondition {
	return &pb.Precondition{ConditionType: &pb.Precondition_Exists{Exists: wanted}}
}

func unchanged(revision string) *pb.Precondition {
	return &pb.Precondition{ConditionType: &pb.Precondition_UpdateTime{UpdateTime: document.UpdateTime(revision)}}
}

// mutation returns a write without its precondition. The stamp also renews the update time,
// which a write that changes nothing would keep.
func (t *table) mutation(w *driver.Write, updates []driver.Update) (*pb.Write, error) {
	if w.Kind == driver.DeleteItem {
		return &pb.Write{Operation: &pb.Write_Delete{Delete: t.name(w.Key)}}, nil
	}
	fields, err := document.Fields(w.Item)
	if err != nil {
		return nil, err
	}
	fields[driver.RevisionField] = document.String(w.Stamp)
	m := &pb.Write{Operation: &pb.Write_Update{Update: &pb.Document{Name: t.name(w.Key), Fields: fields}}}
	if w.Kind == driver.UpdateItem {
		m.UpdateMask = &pb.DocumentMask{FieldPaths: []string{driver.RevisionField}}
		for _, u := range updates {
			if err := t.addUpdate(m, u); err != nil {
				return nil, err
			}
		}
		return m, nil
	}
	for name, v := range w.Item.All() {
		if err := t.noteField(fields, name, v); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (t *table) addUpdate(m *pb.Write, u driver.Update) error {
	path := firestoreindex.FieldPath(u.Path...)
	if len(path) > firestoreindex.MaxName {
		return document.ErrLongPath
	}
	if u.Kind == driver.Increment {
		m.UpdateTransforms = append(m.UpdateTransforms, &pb.DocumentTransform_FieldTransform{
			FieldPath: path, TransformType: &pb.DocumentTransform_FieldTransform_Increment{Increment: document.Scalar(u.Value)},
		})
		return nil
	}
	// A path that is in the mask and not in the document is removed.
	m.UpdateMask.FieldPaths = append(m.UpdateMask.FieldPaths, path)
	if t.isTimeToLive(u.Path) {
		m.UpdateMask.FieldPaths = append(m.UpdateMask.FieldPaths, firestoreindex.ExpiryField)
	}
	if u.Kind == driver.Remove {
		return nil
	}
	fields, last := m.GetUpdate().Fields, len(u.Path)-1
	for _, name := range u.Path[:last] {
		if name = firestoreindex.FieldName(name); fields[name] == nil {
			fields[name] = document.Map(map[string]*pb.Value{})
		}
		fields = fields[name].GetMapValue().Fields
	}
	var err error
	if fields[firestoreindex.FieldName(u.Path[last])], err = document.Encode(u.Value, u.Path...); err != nil || last > 0 {
		return err
	}
	return t.noteField(fields, u.Path[0], u.Value)
}

// noteField does what the schema asks for a top-level number: a key must be one that
// Firestore can order, and a time to live needs a timestamp beside it.
func (t *table) noteField(fields map[string]*pb.Value, name string, v driver.Value) error {
	if v.Kind() != driver.Number {
		return nil
	}
	if t.isTimeToLive(driver.Path{name}) {
		const lastTimestamp = 253402300799 // the end of the year 9999
		if seconds, _ := strconv.ParseFloat(v.Text(), 64); seconds > 0 && seconds <= lastTimestamp {
			fields[firestoreindex.ExpiryField] = timestamp(int64(math.Ceil(seconds)))
		}
	}
	field := driver.KeyField{Name: name, Kind: driver.Number}
	has := func(index driver.Index) bool { return index.Partition == field || index.Sort == field }
	if (has(driver.Index{Keys: t.schema.Keys}) || slices.ContainsFunc(t.schema.Indexes, has)) && document.Scalar(v) == nil {
		return errLongKey
	}
	return nil
}

func (t *table) isTimeToLive(path driver.Path) bool {
	return t.schema.TimeToLive != "" && len(path) == 1 && path[0] == t.schema.TimeToLive
}

func timestamp(seconds int64) *pb.Value {
	return &pb.Value{ValueType: &pb.Value_TimestampValue{TimestampValue: &timestamppb.Timestamp{Seconds: seconds}}}
}
