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

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 16 << 20

var (
	errTooLarge = errors.New("it is larger than the limit of 16 MB")
	errFolder   = errors.New("it is a folder")
	errSpecial  = errors.New("it is not a regular file")

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Read returns a file's text without its byte-order mark, and with "\n" at
// the end of every line. Its errors do not repeat the path.
func Read(path string) (string, error) {
	raw, err := readBytes(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return "", pathErr.Err
	} else if err != nil {
		return "", err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return "", err
	}
	text := lineEnds.Replace(string(decoded))
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, nil
}

func readBytes(path string) ([]byte, error) {
	// Opening a named pipe would wait for its writer, so look first.
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errFolder
	case !info.Mode().IsRegular():
		return nil, errSpecial
	case info.Size() > MaxSize:
		return nil, errTooLarge
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	raw, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if len(raw) > MaxSize {
		return nil, errTooLarge
	}
	return raw, err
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
