package jsonwire

import (
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Reader is a [driver.Reader] of an item that is a plain JSON object.
type Reader struct {
	Scanner
	revision string
}

// Reset starts on an item whose revision is also its stamp.
func (r *Reader) Reset(text, revision string) {
	r.revision = revision
	r.Scanner.Reset(text)
	if _, v := r.Next(); v.Kind() != driver.Object && r.err == nil {
		r.fail(0)
		r.err = errors.New("the stored item is not a JSON object")
	}
}

// Rewind implements [driver.Reader].
func (r *Reader) Rewind() { r.Reset(r.text, r.revision) }

// Revision implements [driver.Reader].
func (r *Reader) Revision() (revision, stamp string) { return r.revision, r.revision }

// Parse returns the value of a whole JSON text.
func Parse(text string) (driver.Value, error) {
	var r Reader
	var b driver.Builder
	r.Scanner.Reset(text)
	_, v := r.Next()
	b.Copy("", v, &r)
	return b.Finish(driver.Object).Field(""), r.err
}
