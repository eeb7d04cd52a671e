package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestMain is the program itself when it is started under the program's name.
func TestMain(m *testing.M) {
	if driver, isProgram := strings.CutPrefix(filepath.Base(os.Args[0]), program); isProgram {
		os.Exit(RunWith(strings.TrimPrefix(driver, "-"), os.Args[1:], os.Stdout, os.Stderr))
	}
	code := m.Run()
	for _, stop := range stopServers {
		stop()
	}
	os.Exit(code)
}
