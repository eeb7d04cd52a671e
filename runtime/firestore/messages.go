package firestore

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

// errTooLarge is possible within the contract's 400 KB, because Firestore counts each number as
// 8 bytes, and counts index entries too.
var errTooLarge = document.Unsupported("a write over a limit on the size of a document, of its index entries or of a commit")

// limitPhrases are the service's and the emulator's words for those limits.
var limitPhrases = []string{
	"exceeds the maximum allowed size", "maximum entity size", "entity is too big",
	"too many index entries", "too many index value bytes", "index entry is too large", "transaction too big",
}

// limitIn returns the phrase by which a status refuses a write for its size, or "".
func limitIn(s *status.Status) string {
	message := strings.ToLower(s.Message())
	i := slices.IndexFunc(limitPhrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	if i < 0 || s.Code() != codes.InvalidArgument {
		return ""
	}
	return limitPhrases[i]
}

func nameLimit(err error) error {
	if limitIn(status.Convert(err)) != "" {
		return fmt.Errorf("%w: %w", errTooLarge, err)
	}
	return err
}

var (
	// Under these codes a message may quote a document's id, which is its keys, in many spellings.
	codesAboutItems = []codes.Code{codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.FailedPrecondition, codes.Aborted, codes.OutOfRange}
	// Those that start so are about the database or an index instead.
	startsAboutSetUp = []string{"The query requires", "The database ", "The Cloud Firestore API", "This project contains", "Invalid database id"}
)

// withoutItems returns the failure of a request on documents, without what may quote one.
func withoutItems(err error) error {
	s, ok := status.FromError(err)
	if !ok || err == nil {
		return err
	}
	aboutSetUp := slices.ContainsFunc(startsAboutSetUp, func(start string) bool { return strings.HasPrefix(s.Message(), start) })
	if limit := limitIn(s); limit != "" {
		return status.Error(s.Code(), limit)
	}
	if slices.Contains(codesAboutItems, s.Code()) && !aboutSetUp {
		return status.Error(s.Code(), "Firestore's message is left out, since it may quote an item")
	}
	if before, _, named := strings.Cut(s.Message(), "/documents/"); named {
		return status.Error(s.Code(), before+"/documents/...")
	}
	return err
}
