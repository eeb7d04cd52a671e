package engine

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// A sealed cursor is the URL-safe base64 of a version byte, a random salt, and the plain cursor
// under AES-256-GCM. Each has a key of its own, derived from the salt, so that a busy service
// never reaches GCM's limit on messages for one key. Padding hides the lengths of key values.
const (
	sealedVersion = 2
	cursorKeySize = 32
	sealedHeader  = 1 + 16
	sealedBlock   = 64
)

// cursorKeys are the current key and then the older ones, or nil if cursors are plain.
type cursorKeys [][]byte

// CursorKeys returns the option that seals cursors.
func CursorKeys(keys [][]byte) Option {
	var own cursorKeys
	var err error
	for _, key := range keys {
		if own = append(own, bytes.Clone(key)); len(key) != cursorKeySize {
			err = Invalid("a key of WithCursorKeys has %d bytes, and must have %d", len(key), cursorKeySize)
		}
	}
	return Option{apply: func(s *settings) { s.cursorKeys = own }, err: err}
}

func cipherOf(key, header []byte) cipher.AEAD {
	// None of these fails on a key of the right size.
	derived, _ := hkdf.Key(sha256.New, key, header, "celerity-dsgen cursor", cursorKeySize)
	block, _ := aes.NewCipher(derived)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func (keys cursorKeys) seal(cursor string) string {
	if keys == nil || cursor == "" {
		return cursor
	}
	header := make([]byte, sealedHeader)
	_, _ = rand.Read(header) // It never fails.
	header[0] = sealedVersion
	padded := cursor + strings.Repeat(" ", -len(cursor)&(sealedBlock-1))
	return base64.RawURLEncoding.EncodeToString(cipherOf(keys[0], header).Seal(header, nil, []byte(padded), nil))
}

func (keys cursorKeys) open(sealed string) (string, error) {
	if keys == nil || sealed == "" {
		return sealed, nil
	}
	if len(sealed) > 2*maxCursor {
		return "", driver.ErrInvalidCursor
	}
	raw, err := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil || len(raw) < sealedHeader || base64.RawURLEncoding.EncodeToString(raw) != sealed {
		return "", driver.ErrInvalidCursor
	}
	for _, key := range keys {
		if padded, err := cipherOf(key, raw[:sealedHeader]).Open(nil, nil, raw[sealedHeader:], nil); err == nil {
			return string(bytes.TrimRight(padded, " ")), nil
		}
	}
	return "", driver.ErrInvalidCursor
}
