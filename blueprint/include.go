package blueprint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// localSources are the values of an include's sourceType that mean this file system.
var localSources = []string{"", "file", "filesystem", "fs", "local"}

func (s *scope) include(e tree.Entry) {
	if e.Value.Unknown() {
		return
	}
	skip := func(pos diag.Pos, why string) {
		s.problems.Warnf(pos, "the include %q is skipped, with any datastores in it: %s", e.Key, why)
	}
	written := s.only(e.Value, "path")
	if written == nil {
		skip(e.Pos, "it has no path")
		return
	}
	source := e.Value.Get("metadata").Get("sourceType")
	if source != nil && (source.Kind != tree.String || !slices.Contains(localSources, source.Text)) || strings.Contains(written.Text, "://") {
		skip(written.Pos, "it is remote")
		return
	}

	expression, fromWorkingFolder := cutWorkingFolder(s.parsed(written))
	switch resolved := s.resolve(expression, 0); resolved.Kind {
	case tree.Invalid:
	case tree.Deferred:
		skip(written.Pos, resolved.Text)
	case tree.String:
		path := beside(s.path, resolved.Text)
		if fromWorkingFolder {
			path = s.underWorkingFolder(resolved.Text)
		}
		if file, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			skip(written.Pos, path+" does not exist; "+s.missingFileMend(path))
		} else if s.mayEnter(file, written.Pos) {
			s.follow(path, written.Pos, s.only(e.Value, "variables"))
		}
	default:
		skip(written.Pos, "its path is "+resolved.Describe())
	}
}

func (s *scope) follow(path string, from diag.Pos, variables *tree.Node) {
	child := s.open(path, from, s)
	if child == nil {
		return
	}
	for _, e := range variables.Unique(&s.problems) {
		child.given[e.Key] = sync.OnceValue(func() *tree.Node { return s.resolve(e.Value, 0) })
	}
	child.load()
}

// mayEnter reports whether including file closes no cycle and passes no limit.
// Files are compared by identity, so that a link cannot hide a cycle.
func (s *scope) mayEnter(file fs.FileInfo, from diag.Pos) bool {
	var chain []string
	for outer := s; outer != nil; outer = outer.parent {
		chain = append(chain, outer.path)
		if os.SameFile(outer.file, file) {
			slices.Reverse(chain)
			s.problems.Errorf(from, "this include closes a cycle (%s); remove one of its includes", strings.Join(append(chain, outer.path), " -> "))
			return false
		}
	}
	if len(chain) > tree.MaxDepth {
		tree.ReportDepth(&s.problems, from)
		return false
	}
	return true
}

// cutWorkingFolder takes a leading ${cwd()} off a path.
func cutWorkingFolder(path *tree.Node) (rest *tree.Node, found bool) {
	if path.Kind != tree.Template || path.Items[0].Text != "" || path.Items[1].Kind != tree.Call || path.Items[1].Text != "cwd" {
		return path, false
	}
	return &tree.Node{Kind: tree.Template, Pos: path.Pos, Items: path.Items[2:]}, true
}

// underWorkingFolder places a path that starts at the folder from which the
// blueprint is deployed. That is the root blueprint's folder or one above it,
// and not this process's own, which go generate sets to the package's.
func (l *loader) underWorkingFolder(path string) string {
	absolute, err := filepath.Abs(l.root)
	for folder := l.root; err == nil; folder, absolute = filepath.Join(folder, ".."), filepath.Dir(absolute) {
		if _, statErr := os.Stat(filepath.Join(folder, path)); statErr == nil {
			return filepath.Join(folder, path)
		}
		if filepath.Dir(absolute) == absolute {
			break
		}
	}
	return filepath.Join(l.root, path)
}
