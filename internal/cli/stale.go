package cli

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/outdir"
)

// go generate lists every package's files first, and fails if one has gone when it comes to read it.
// So a stale file that it has yet to read is emptied, and left out of the build and of the next list.
const emptiedMark = "// The blueprint no longer gives this file, and it can be deleted."

func emptied(old []byte, packageName string) []byte {
	header, _, _ := bytes.Cut(old, []byte("\n"))
	header = bytes.Trim(header, "\ufeff\r")
	return fmt.Appendf(nil, "%s\n%s\n\n//go:build ignore\n\npackage %s\n", header, emptiedMark, packageName)
}

func isEmptied(content []byte) bool {
	_, rest, _ := bytes.Cut(content, []byte("\n"))
	return bytes.HasPrefix(rest, []byte(emptiedMark))
}

// isTidying reports whether a change only removes a file that was emptied.
func isTidying(c outdir.Change) bool { return c.New == nil && isEmptied(c.Old) }

// spareListedFiles adapts a plan to go generate, if that is what runs it.
func spareListedFiles(changes []outdir.Change, out output) []outdir.Change {
	running := os.Getenv("GOFILE")
	if running == "" || os.Getenv("GOPACKAGE") == "" {
		return changes
	}
	if !slices.ContainsFunc(changes, func(c outdir.Change) bool { return !isTidying(c) }) {
		return nil // A second run must change nothing, since CI compares its result with what is committed.
	}
	for i, c := range changes {
		// A package's files are read in the order of their names, and then its external tests.
		wasRead := isSameFile(out.dir, ".") && (c.Name < running || strings.HasSuffix(os.Getenv("GOPACKAGE"), "_test"))
		if c.New == nil && !isTidying(c) && !wasRead {
			changes[i].New = emptied(c.Old, out.name)
		}
	}
	return changes
}
