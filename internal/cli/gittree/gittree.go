// Package gittree copies the blueprints of a git revision to a folder, and leaves the repository as it is.
package gittree

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Tree is a revision of the repository around a folder.
type Tree struct {
	dir, id string
	// Prefix is that folder's path from the repository's root.
	Prefix string
}

// Find fails if dir is in no repository, or that has no such revision.
func Find(ctx context.Context, dir, revision string) (Tree, error) {
	out, err := git(ctx, dir, "rev-parse", "--show-prefix", "--verify", "--quiet", "--end-of-options", revision+"^{tree}")
	prefix, id, _ := strings.Cut(strings.TrimRight(string(out), "\n"), "\n")
	return Tree{dir, id, filepath.FromSlash(prefix)}, err
}

// A repository may be huge, so only what can be a blueprint or a schema file is copied.
var extensions = []string{".bp", ".blueprint", ".yaml", ".yml", ".json", ".jsonc"}

const linkMode = "120000"

// CopyTo writes the files below an empty folder. They are read as objects, since a checkout
// would run the repository's filters, and an archive leaves out what has export-ignore.
func (t Tree) CopyTo(ctx context.Context, dir string) error {
	listing, err := git(ctx, t.dir, "ls-tree", "-r", "-z", "--full-tree", t.id)
	if err != nil {
		return err
	}
	type file struct{ mode, name string }
	var files []file
	var ids bytes.Buffer
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		head, name, _ := strings.Cut(entry, "\t")
		if f := strings.Fields(head); len(f) == 3 && f[1] == "blob" && (f[0] == linkMode || slices.Contains(extensions, strings.ToLower(path.Ext(name)))) {
			files = append(files, file{f[0], filepath.FromSlash(name)})
			ids.WriteString(f[2] + "\n")
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	cat := exec.CommandContext(ctx, "git", "-C", t.dir, "cat-file", "--batch")
	cat.Stdin = &ids
	pipe, err := cat.StdoutPipe()
	if err == nil {
		err = cat.Start()
	}
	if err != nil {
		return err
	}
	defer func() { _, _ = pipe.Close(), cat.Wait() }() // A failure of git shows as a reply that is cut short.
	objects := bufio.NewReader(pipe)
	for _, f := range files {
		if err := place(root, f.name, f.mode == linkMode, objects); err != nil {
			return fmt.Errorf("cannot read %s from git: %w", f.name, err)
		}
	}
	return nil
}

// place writes the next object of git cat-file.
func place(root *os.Root, name string, isLink bool, objects *bufio.Reader) error {
	var id string
	var size int
	if _, err := fmt.Fscanf(objects, "%s blob %d\n", &id, &size); err != nil {
		return err
	}
	content := make([]byte, size+len("\n"))
	if _, err := io.ReadFull(objects, content); err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), fs.ModePerm); err != nil {
		return err
	}
	if isLink {
		_ = root.Symlink(string(content[:size]), name) // Windows may refuse. If the blueprint needs the link, it says so.
		return nil
	}
	return root.WriteFile(name, content[:size], 0o666)
}

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return nil, fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}
