// Package textfile reads a user's file as text, whichever editor saved it.
package textfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSize is the size in bytes of the largest file that is read.
const maxSize = 16 << 20

var (
	errTooLarge = errors.New("it is larger than the limit of 16 MB")
	errFolder   = errors.New("it is a folder")
	errSpecial  = errors.New("it is not a regular file")

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Read returns a file's text without its byte-order mark, and with "\n" at
// the end of every line. Its errors do not repeat the path.
func Read(path string) (string, error) {
	text, err := decode(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "", pathErr.Err
	} else if err != nil {
		return "", err
	}
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	return text, nil
}

func decode(path string) (string, error) {
	// Opening a named pipe would wait for its writer, so look first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return "", errFolder
	case !info.Mode().IsRegular():
		return "", errSpecial
	case info.Size() > maxSize:
		return "", errTooLarge
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()

	var text strings.Builder
	text.Grow(int(info.Size()) + 1)
	limited := &io.LimitedReader{R: f, N: maxSize + 1}
	_, err = io.CopyBuffer(&text, transform.NewReader(limited, unicode.BOMOverride(transform.Nop)), make([]byte, 4096))
	if limited.N == 0 {
		return "", errTooLarge
	}
	if !strings.HasSuffix(text.String(), "\n") {
		text.WriteByte('\n')
	}
	return text.String(), err
}

// FirstInvalid returns the offset of the first byte that UTF-8 text cannot hold, or -1.
// NUL counts, because it means a binary file or UTF-16 without a byte-order mark.
func FirstInvalid(text string) int {
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}
