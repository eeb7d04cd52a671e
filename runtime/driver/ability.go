package driver

// Capable is a [Table] that says what it can do beyond that interface. The runtime sends a
// table nothing that it has not declared, and uses each ability's fallback instead.
//
// A wrapper that embeds a Table is not Capable, so it gets the fallbacks and sees every request.
// One that forwards a declaration should keep only the abilities that it was written for.
type Capable interface {
	// Declare does no I/O, and gives the same answer each time.
	Declare() Declaration
}

// Declaration is what a [Capable] table says of itself. The zero Declaration says nothing.
type Declaration struct {
	Abilities Ability
	// Identity is comparable and not nil, such as a pointer to the driver. It is the same for all
	// of a driver's tables, and for no others.
	Identity any
}

// Ability is a set of things that a table can do. Join them with |.
//
// Unless its comment says otherwise, an ability's fallback for a write is to read the item,
// evaluate the write with package eval, and write the result under a guard on the revision.
// For a filter it is to evaluate it on what the store returns.
type Ability uint64

// The abilities.
const (
	// HoldsSets takes the values of [SetValue]. Other tables get arrays.
	HoldsSets Ability = 1 << iota
	// HoldsBinary takes the values of [BinaryValue], for Eq and Ne too. Other tables get base64 text.
	HoldsBinary
	// AddsDecimals takes an [Update] that is Decimal.
	AddsDecimals
	// ExpiresItems says that the store removes expired items by itself. If it does not, and the
	// table is no [Expirer], the runtime scans for them and deletes each that is still expired.
	ExpiresItems
	// Negates takes the operator [Not].
	Negates
	// FindsMembers takes the operator [HasMember].
	FindsMembers
	// Edits takes [SetIfAbsent], [Append], [AddMembers] and [DeleteMembers], and an update
	// without operations, which only renews the revision.
	Edits
	// Checks takes a [CheckItem] in an atomic write. It has no fallback.
	Checks
	// Splits takes a [Query] with Segments. Other tables give all of their items to the first segment.
	Splits
	// Returns says that the table is a [Returner].
	Returns
	// Counts says that the table is a [Counter]. The fallback reads the keys.
	Counts
	// Transacts says that the table is a [Transactor]. The only fallback is an atomic write, for
	// writes in one partition that have no idempotency key.
	Transacts
)

// Has reports whether a includes all of the wanted abilities.
func (a Ability) Has(wanted Ability) bool { return a&wanted == wanted }
