//go:build unix

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// install puts the program, and those for the stores, on PATH.
func install(t *testing.T) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	bin := t.TempDir()
	for _, suffix := range []string{"", "-postgres", "-dynamodb", "-firestore", "-cosmos"} {
		must(t, os.Symlink(self, filepath.Join(bin, program+suffix)))
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	// A child inherits a signal that is ignored, as in a background job, but not one that is caught.
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGINT, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(caught) })
}

func start(t *testing.T, args ...string) (*exec.Cmd, *bufio.Reader) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	return cmd, bufio.NewReader(stderr)
}

func statusOf(cmd *exec.Cmd) int {
	_ = cmd.Wait() // The status says it all.
	return cmd.ProcessState.ExitCode()
}

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args, err, output)
	}
	return string(output)
}

func TestGoGenerateSurvivesARenamedDatastore(t *testing.T) {
	const line = "//go:generate celerity-dsgen gen "
	install(t)
	for name, c := range map[string]struct {
		file, content, old string
		emptied            bool
	}{
		"a file that Go reads after the line":  {"store/generate.go", "package store\n" + line, "orders", true},
		"a file that Go read before the line":  {"store/generate.go", "package store\n" + line, "accounts", false},
		"a line in a test":                     {"store/a_test.go", "package store\n" + line, "orders", true},
		"a line in an external test":           {"store/a_test.go", "package store_test\n" + line, "orders", false},
		"a line in a package that comes first": {"main.go", "package main\n" + line + "--out store", "accounts", true},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{"go.mod": goMod, "app.blueprint.yaml": blueprintOf(c.old, ""), c.file: c.content + "\n"})
			run(t, 0, "gen")
			files{"app.blueprint.yaml": blueprintOf("sales", "")}.write(t)
			goTool(t, "generate", "./...")

			if got := goTool(t, "list", "-e", "-f", "{{.GoFiles}}", "./store"); strings.Contains(got, c.old) || !strings.Contains(got, "sales.gen.go") {
				t.Errorf("the package is made of %s", got)
			}
			old := filepath.Join("store", c.old+".gen.go")
			if exists(old) != c.emptied {
				t.Errorf("%s is there: %v", old, !c.emptied)
			}
			run(t, 0, "gen", "--check")
			want := snapshot(t, ".")
			goTool(t, "generate", "./...")
			if diff := cmp.Diff(want, snapshot(t, ".")); diff != "" {
				t.Errorf("a second run changed something:\n%s", diff)
			}

			files{"app.blueprint.yaml": blueprintOf("sales", "schema: {id: string, note: string}")}.write(t)
			if goTool(t, "generate", "./..."); exists(old) {
				t.Errorf("%s outlived the next change", old)
			}
		})
	}
}

// twoVersions writes old.yaml and new.yaml, which differ in every file, and returns the code of each.
func twoVersions(t *testing.T) (old, now files) {
	t.Helper()
	version := func(name string) string {
		text := "resources:\n"
		for i := range 30 {
			text += strings.TrimPrefix(blueprintOf(fmt.Sprint("items", i), "name: "+name+fmt.Sprint(i)), "resources:\n")
		}
		return text
	}
	enter(t, files{"old.yaml": version("old"), "new.yaml": version("new")})
	run(t, 0, "gen", "old.yaml", "--out", "old/store")
	run(t, 0, "gen", "new.yaml", "--out", "new/store")
	return snapshot(t, "old/store"), snapshot(t, "new/store")
}

func restore(t *testing.T, from string) {
	t.Helper()
	must(t, os.RemoveAll("store"))
	must(t, os.CopyFS("store", os.DirFS(from)))
}

// signalWhileWriting runs gen, and sends it a signal as soon as the folder shows that it has begun to write.
func signalWhileWriting(t *testing.T, s syscall.Signal) (status int) {
	t.Helper()
	cmd, _ := start(t, "gen", "new.yaml")
	ended := make(chan int, 1)
	go func() { ended <- statusOf(cmd) }()
	for len(ended) == 0 {
		if begun, _ := filepath.Glob("store/.dsgen-*/*"); len(begun) > 0 {
			_ = cmd.Process.Signal(s) // It may just have ended.
			break
		}
		time.Sleep(50 * time.Microsecond)
	}
	return <-ended
}

func TestASignalWhileWritingLeavesAWholePackage(t *testing.T) {
	install(t)
	old, now := twoVersions(t)
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(s.String(), func(t *testing.T) {
			// A run that ends before the signal arrives is tried again.
			for tries, status := 0, 0; tries < 10 && status == 0; tries++ {
				restore(t, "old/store")
				status = signalWhileWriting(t, s)
				got := snapshot(t, "store")
				if s == syscall.SIGKILL {
					for name := range now {
						if got[name] != old[name] && got[name] != now[name] {
							t.Errorf("%s is missing or partial", name)
						}
					}
					run(t, 0, "gen", "new.yaml")
					got = snapshot(t, "store")
				}
				if !maps.Equal(got, old) && !maps.Equal(got, now) {
					t.Fatalf("after status %d the folder is neither version: %q", status, slices.Sorted(maps.Keys(got)))
				}
			}
		})
	}
}

func TestARunWaitsForTheFoldersLock(t *testing.T) {
	install(t)
	for name, s := range map[string]syscall.Signal{"and then writes": 0, "until SIGINT": syscall.SIGINT, "until SIGTERM": syscall.SIGTERM, "until SIGHUP": syscall.SIGHUP} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{"app.blueprint.yaml": orders, "store/doc.go": "package store\n"})
			folder, err := os.Open("store")
			must(t, err)
			defer func() { _ = folder.Close() }()
			must(t, syscall.Flock(int(folder.Fd()), syscall.LOCK_EX))

			cmd, stderr := start(t, "gen")
			note, _ := stderr.ReadString('\n')
			wantText(t, note, "waiting for another run")
			want := 0
			if s == 0 {
				must(t, folder.Close())
			} else {
				must(t, cmd.Process.Signal(s))
				want = 128 + int(s)
			}
			if got, wrote := statusOf(cmd), exists("store/orders.gen.go"); got != want || wrote != (s == 0) {
				t.Errorf("status %d, want %d; wrote: %v", got, want, wrote)
			}
		})
	}
}

func TestWhatAKilledRunLeftIsCleared(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": orders, "store/.dsgen-notes/mine": "kept"})
	run(t, 0, "gen")
	want := snapshot(t, "store")
	files{"store/.dsgen-123456/new-0": "partial"}.write(t)
	run(t, 0, "gen")
	if diff := cmp.Diff(want, snapshot(t, "store")); diff != "" || want[".dsgen-notes/mine"] != "kept" {
		t.Errorf("the user's folder holds %q; changes:\n%s", want[".dsgen-notes/mine"], diff)
	}
}

func TestSIGTERMReachesTheStoresProgram(t *testing.T) {
	install(t)
	enter(t, files{"app.blueprint.yaml": orders})
	// The store never answers, so its program keeps the connection for as long as it lives.
	silent, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer func() { _ = silent.Close() }()
	must(t, silent.SetDeadline(time.Now().Add(time.Minute)))
	cmd, _ := start(t, "scan", "orders", "--store", "postgres://user@"+silent.Addr().String()+"/shop?sslmode=disable&connect_timeout=600")
	connection, err := silent.Accept()
	must(t, err)
	defer func() { _ = connection.Close() }()

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	if got, want := statusOf(cmd), 128+int(syscall.SIGTERM); got != want {
		t.Errorf("status %d, want %d", got, want)
	}
	must(t, connection.SetDeadline(time.Now().Add(5*time.Second)))
	if _, err := io.Copy(io.Discard, connection); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the store's program is still running")
	}
}
