package release

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Seal records the digest of each of the release's files, as sha256sum prints them.
func (r Release) Seal() error {
	sums, err := r.sums()
	if err != nil {
		return err
	}
	return os.WriteFile(r.Path(sumsFile), []byte(strings.Join(sums, "")), 0o666)
}

// Altered names the sealed files that have changed or gone.
func (r Release) Altered() (names []string, err error) {
	sealed, err := os.ReadFile(r.Path(sumsFile))
	if err != nil {
		return nil, err
	}
	sums, err := r.sums()
	for line := range strings.Lines(string(sealed)) {
		if !slices.Contains(sums, line) {
			_, name, _ := strings.Cut(line, " ")
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names, err
}

func (r Release) sums() (lines []string, err error) {
	folder := os.DirFS(r.Path())
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		lines = append(lines, fmt.Sprintf("%x  %s\n", sha256.Sum256(content), name))
		return err
	})
	return lines, err
}
