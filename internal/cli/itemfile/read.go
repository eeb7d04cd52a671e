// Package itemfile reads and writes files of items, in plain JSON and in DynamoDB's.
package itemfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Entry is one item of a file, or why its text is none.
type Entry struct {
	Line int
	Item driver.Value
	Err  error
}

// Read yields a file's items one at a time, without their revisions. It takes objects, arrays of
// them and the AWS CLI's replies, gzipped or not. An error ends it.
//
// The two kinds of JSON cannot be mistaken for each other, since only DynamoDB's wraps a key in an object.
func Read(r io.Reader, partitionKey string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		in, err := asText(r)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		var p parser
		s := splitter{in: in, line: 1}
		s.isReplyItem = func(text string) bool {
			v, err := p.parse(text)
			return err == nil && isWrapped(v)
		}
		s.emit = func(line int, text string, err error) bool {
			var item driver.Value
			if err == nil {
				item, err = p.parse(text)
			}
			if err == nil {
				if isEmptyReply(item, partitionKey) {
					return true
				}
				item, err = itemOf(item, partitionKey, text)
			}
			return yield(Entry{line, item, err}, nil)
		}
		if err := s.file(); err != nil && !errors.Is(err, errStopped) {
			yield(Entry{}, err)
		}
	}
}

const bufferSize = 64 << 10

// asText undoes gzip, and the UTF-16 that PowerShell gives a redirected file.
func asText(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	start, err := in.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.Equal(start, []byte{0x1f, 0x8b}) {
		if r, err = gzip.NewReader(in); err != nil {
			return nil, err
		}
	} else {
		r = in
	}
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), bufferSize), nil
}

func isEmptyReply(v driver.Value, partitionKey string) bool {
	return v.Field(partitionKey).Kind() == driver.Absent && v.Field("Items") == driver.EmptyArray()
}

func itemOf(v driver.Value, partitionKey, text string) (item driver.Value, err error) {
	key := v.Field(partitionKey)
	switch isScalar := key.Kind() == driver.String || key.Kind() == driver.Number; {
	case isScalar && strings.Contains(text, "a value that only "):
		item, err = v, refuseStandIns(nil, v)
	case isScalar:
		item = v
	case key.Field("S").Kind() == driver.String || key.Field("N").Kind() == driver.String:
		item, err = unwrapItem(v)
	case isWrapped(v.Field("Item")): // As in an export to S3, or the reply to get-item.
		item, err = unwrapItem(v.Field("Item"))
	default:
		item = v // Its key may yet be composed of other fields.
		if isWrapped(v) {
			item, err = unwrapItem(v)
		} else {
			err = refuseStandIns(nil, v)
		}
	}
	if err != nil || item.Field(driver.RevisionField).Kind() == driver.Absent {
		return item, err
	}
	var b driver.Builder
	for name, member := range item.All() {
		if name != driver.RevisionField {
			b.Add(name, member)
		}
	}
	return b.Finish(driver.Object), nil
}

var standIn = regexp.MustCompile(`^<a value that only [\w ]+ has>$`)

// refuseStandIns keeps the text that [AppendPlain] prints for a value from being stored in its place.
func refuseStandIns(at driver.Path, v driver.Value) error {
	if v.Kind() == driver.String && standIn.MatchString(v.Text()) {
		return fmt.Errorf("field %s: it stands for a value that plain JSON cannot hold; scan with --format dynamodb, or use copy", at)
	}
	for name, member := range v.All() {
		if err := refuseStandIns(below(at, v, name), member); err != nil {
			return err
		}
	}
	return nil
}

// below returns the path of a container's member. An array's elements share the array's.
func below(at driver.Path, container driver.Value, name string) driver.Path {
	if container.Kind() == driver.Array {
		return at
	}
	return append(at, name)
}
