package outdir

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Hold runs work while no other run uses dir, which it creates if need be. It calls waiting if
// another run has it. If work fails, the folders that were made for it are removed.
func Hold(ctx context.Context, dir string, waiting func(), work func() error) error {
	created := missingFolders(dir)
	for {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			removeEmpty(created)
			return fmt.Errorf("cannot use the output folder: %w", err)
		}
		err := Inspect(ctx, dir, waiting, func() error {
			if !isFolder(dir) {
				return errReplaced
			}
			clearStaging(dir)
			err := work()
			if err != nil {
				removeEmpty(created)
			}
			return err
		})
		if !errors.Is(err, errReplaced) {
			return err
		}
	}
}

// errReplaced says that the run that we waited for made the folder, failed, and removed it.
var errReplaced = errors.New("another run removed the output folder")

// Inspect runs work while no other run uses dir, and changes nothing there. The system releases
// the lock when a process ends, so a killed run blocks nobody.
func Inspect(ctx context.Context, dir string, waiting func(), work func() error) error {
	const pause = 20 * time.Millisecond
	before, err := os.Stat(dir)
	if err != nil || !before.IsDir() {
		return work() // There is nothing to lock, and Plan says what is wrong.
	}
	lock := lockOf(dir)
	held, err := lock.TryLock()
	if err == nil && !held {
		waiting()
		_, err = lock.TryLockContext(ctx, pause)
	}
	defer func() { _ = lock.Close() }()
	if after, statErr := os.Stat(dir); errors.Is(statErr, fs.ErrNotExist) || statErr == nil && !os.SameFile(before, after) {
		return errReplaced
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return work()
}

// lockOf locks the folder itself, which leaves no file among the user's. Windows locks only
// files, so there a temporary one stands for it.
func lockOf(dir string) *flock.Flock {
	if runtime.GOOS != "windows" {
		return flock.New(dir, flock.SetFlag(os.O_RDONLY))
	}
	path, _ := filepath.Abs(dir) // The folder has just been found.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("celerity-dsgen-%x.lock", sha256.Sum256([]byte(strings.ToLower(path))))))
}

func isFolder(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir()
}

var stagingName = regexp.MustCompile(`^` + regexp.QuoteMeta(stagingPrefix) + `\d+$`)

// clearStaging removes what killed runs left. It holds only generated files, which this run renews.
func clearStaging(dir string) {
	entries, _ := os.ReadDir(dir) // Plan reports a folder that cannot be listed.
	for _, entry := range entries {
		if entry.IsDir() && stagingName.MatchString(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // A leftover harms nothing.
		}
	}
}

// missingFolders returns the folders that making dir would create, innermost first.
func missingFolders(dir string) []string {
	var missing []string
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

func removeEmpty(folders []string) {
	for _, folder := range folders {
		_ = os.Remove(folder) // The run's own error says more than this would.
	}
}
