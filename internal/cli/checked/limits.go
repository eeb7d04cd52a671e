package checked

// The runtime's limits on what a put gives to keys, in bytes. A test holds them to the runtime's own.
const (
	// MaxKeySize is for one key or index field.
	MaxKeySize = 1024
	// MaxIndexRowSize is for the table's keys and one index's fields together.
	MaxIndexRowSize = 2600
)
