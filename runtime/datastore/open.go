package datastore

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Driver is a connection to a store, which a generated package's New takes. An
// application calls only its Close method.
type Driver = driver.Driver

var (
	openersMu sync.RWMutex
	openers   = map[string]func(context.Context, string) (Driver, error){}

	// Only the scheme is ever quoted in an error, since the rest may hold a password.
	schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):`)
)

// Register makes [Open] accept URLs of a scheme. A driver's package calls it from init.
// It panics if the scheme is taken.
func Register(scheme string, open func(ctx context.Context, url string) (Driver, error)) {
	openersMu.Lock()
	defer openersMu.Unlock()
	scheme = strings.ToLower(scheme)
	if openers[scheme] != nil {
		panic("datastore: the scheme " + scheme + " is registered twice")
	}
	openers[scheme] = open
}

// Open returns the driver for a URL, such as "memory:" or "postgres://host/database".
// The application must import that driver's package, and close the driver when done.
func Open(ctx context.Context, url string) (Driver, error) {
	match := schemePattern.FindStringSubmatch(url)
	if match == nil {
		return nil, fmt.Errorf("datastore: %w", engine.Invalid(`a store's URL starts with a scheme, as in "memory:"`))
	}
	scheme := strings.ToLower(match[1])
	openersMu.RLock()
	open, known := openers[scheme], slices.Sorted(maps.Keys(openers))
	openersMu.RUnlock()
	if open == nil {
		return nil, fmt.Errorf("datastore: %w", engine.Invalid("no driver has the scheme %q: import its package (imported so far: %q)", scheme, known))
	}
	d, err := open(ctx, scheme+url[len(scheme):])
	if err != nil {
		return nil, fmt.Errorf("datastore: open %s: %w", scheme, err)
	}
	return d, nil
}

// Option is a setting of a generated package's New.
type Option engine.Option

// WithTablePrefix puts prefix before each table name that the blueprint gives.
func WithTablePrefix(prefix string) Option { return Option(engine.Prefix(prefix)) }

// WithTable gives the table of one resource in full, so it takes no prefix. If the
// blueprint has no such resource, every call fails and names it.
func WithTable(resource, nameOrARN string) Option { return Option(engine.Rename(resource, nameOrARN)) }
