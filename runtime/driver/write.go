package driver

// Write is a put, an update, a delete or a check of one item.
type Write struct {
	Kind WriteKind
	Key  Key
	// Item is the object that a put stores, key fields included. Each index field in it
	// has the declared kind.
	Item Value
	// Updates are an update's 1 to 10 operations, or none on a table that [Edits]. No path is a
	// key, or leads through another.
	Updates []Update
	// Guard always has Exists set for an update, which therefore creates nothing.
	Guard Guard
	// Stamp is 32 random lower-case hex digits, which a put or an update stores with the
	// item. By it the runtime knows its own write after a lost reply.
	Stamp string
}

// WriteKind says what a [Write] does.
type WriteKind uint8

// The kinds of write.
const (
	PutItem WriteKind = iota + 1
	UpdateItem
	DeleteItem
	// CheckItem only has its guard, which is not zero. It changes nothing, not the revision either,
	// and the item or its absence must last until the other writes are applied.
	CheckItem
)

// Guard has the preconditions of a write, all of which must hold of the stored item. With both Exists
// and NotExists it never holds.
type Guard struct {
	Exists, NotExists bool
	// Unchanged asks that the item has Revision, or no revision if that is "". It comes with Exists.
	Unchanged bool
	Revision  string
	// If must hold of the item if there is one. It says nothing about a missing item.
	If Condition
}

// IsZero reports whether the guard asks for nothing.
func (g Guard) IsZero() bool {
	return !g.Exists && !g.NotExists && g.If.Op == 0
}

// Update changes one field. All but Remove need the field's parent to be an object.
type Update struct {
	Kind UpdateKind
	Path Path
	// Value is what Set and SetIfAbsent store, the number that Increment adds, or the array that
	// Append adds. For AddMembers and DeleteMembers it is a set, or on a table that holds none
	// that set's members as an array. Neither an array to append nor a set is empty.
	Value Value
	// Integer says that an Increment's sum must be within int64, and held exactly.
	// Otherwise its magnitude must not pass 2^53.
	Integer bool
	// Unsure says that the schema lets the parent be absent or null, or the number be null. A store whose
	// update would overwrite such a value, and not fail, should then read the item first.
	Unsure bool
	// Decimal says that an Increment's sum must be held exactly. It is bound only by the limits
	// on any number: 38 digits, and a magnitude from 1e-130 to 9.99e125.
	Decimal bool
}

// UpdateKind says what an [Update] does.
type UpdateKind uint8

// The kinds of update.
const (
	Set       UpdateKind = iota + 1
	Remove               // succeeds if the field is absent, whatever its parent is
	Increment            // counts from 0 if the field is absent, and fails on any other kind than Number
	// SetIfAbsent leaves a stored value alone, null too.
	SetIfAbsent
	// Append takes an absent field for an empty array, and fails on any other kind than Array.
	Append
	// AddMembers and DeleteMembers take an absent field for an empty set, and fail unless it is a set
	// or an array of the members' kind. They leave a set in the form of their Value, or remove an empty one.
	AddMembers
	DeleteMembers
)

// Receipt identifies an atomic write that must be applied at most once.
type Receipt struct {
	// Key is the application's idempotency key: 1 to 256 characters.
	Key string
	// Digest is the same whenever the writes are, their stamps apart: 64 hex digits.
	Digest string
}
