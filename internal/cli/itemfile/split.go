package itemfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// maxText is the most that one item's text may take. An item of 400 KB stays below it in any usual layout.
const maxText = 16 << 20

// A flaw is a fault in the layout. On a line of its own it costs one item, and in an array all that follow.
type flaw string

func (f flaw) Error() string { return string(f) }

const (
	errCutShort flaw = "it is not JSON: it ends before its quotes or brackets are closed"
	errTooLong  flaw = "its text is over 16 MB"
)

var errStopped = errors.New("no more items are wanted")

// splitter finds where each item's text starts and ends, and holds only one at a time.
type splitter struct {
	in *bufio.Reader
	// emit takes an item's text, which is not empty, or why it has none. It returns false to stop.
	emit func(line int, text string, err error) bool
	// isReplyItem reports whether text is an item in DynamoDB's JSON.
	isReplyItem func(text string) bool

	line int
	text []byte
	// byLines says that an earlier item had a line to itself.
	byLines bool
}

func (s *splitter) send(line int, text []byte, err error) error {
	if !s.emit(line, string(text), err) {
		return errStopped
	}
	return nil
}

// peek returns the next byte that is no white space, comma, byte-order mark or comment.
func (s *splitter) peek() (byte, error) {
	const mark = "\ufeff" // It comes in mid-stream where files were joined.
	for {
		next, err := s.in.Peek(1)
		if err != nil {
			return 0, err
		}
		c := next[0]
		if c == '/' || c == mark[0] {
			next, _ = s.in.Peek(len(mark)) // What is cut short matches nothing.
		}
		switch {
		case isSpace(c) || c == ',':
			s.skip(1)
		case c == '#' || bytes.HasPrefix(next, []byte("//")):
			s.skipLine()
		case bytes.HasPrefix(next, []byte("/*")):
			if err := s.skipComment(); err != nil {
				return 0, err
			}
		case string(next) == mark:
			s.skip(len(mark))
		default:
			return c, nil
		}
	}
}

// skip passes over bytes that are buffered.
func (s *splitter) skip(n int) {
	for range n {
		if c, _ := s.in.ReadByte(); c == '\n' {
			s.line++
		}
	}
}

func (s *splitter) skipComment() error {
	line := s.line
	for s.skip(len("/*")); ; s.skip(1) {
		switch next, err := s.in.Peek(len("*/")); {
		case errors.Is(err, io.EOF):
			return fmt.Errorf("the comment that starts on line %d is not closed", line)
		case err != nil:
			return err
		case string(next) == "*/":
			s.skip(len(next))
			return nil
		}
	}
}

// file reads objects and arrays of them, in any number.
func (s *splitter) file() error {
	for {
		c, err := s.peek()
		line := s.line
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case c == '[':
			_, _ = s.in.Discard(1)
			err = s.array(true)
		case c == '{':
			err = s.value(true, true)
			s.byLines = s.byLines || err == nil && s.line == line
			if f, ok := errors.AsType[flaw](err); ok {
				if f == errTooLong {
					s.skipLine()
				}
				err = s.send(line, nil, f)
			}
		default:
			s.skipLine()
			err = s.send(line, nil, errNoObject)
		}
		if err != nil {
			return err
		}
	}
}

// skipLine leaves an error of the reader to the next read.
func (s *splitter) skipLine() {
	_, err := s.in.ReadSlice('\n')
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = s.in.ReadSlice('\n')
	}
	s.line++
}

// array reads the rest of an array of items.
func (s *splitter) array(mayHoldReplies bool) error {
	for {
		c, err := s.peek()
		line := s.line
		switch {
		case errors.Is(err, io.EOF):
			return fmt.Errorf("it ends on line %d, inside an array, so it may have been cut short", line)
		case err != nil:
			return err
		case c == ']':
			_, err := s.in.Discard(1)
			return err
		}
		err = s.value(false, mayHoldReplies)
		if f, ok := errors.AsType[flaw](err); ok {
			return fmt.Errorf("the array cannot be read from its item on line %d: %s", line, string(f))
		} else if err != nil {
			return err
		}
	}
}

// replyItems matches the end of the text before the array of a scan or a query that the AWS CLI printed.
var replyItems = regexp.MustCompile(`[{,]\s*"Items"\s*:\s*$`)

// value reads one value and sends it. If it is a reply of DynamoDB, it sends each item instead.
func (s *splitter) value(outermost, mayBeReply bool) error {
	var (
		open             = make([]byte, 0, 16) // the bracket that closes each open container
		last             byte                  // outside strings, and no white space
		line, firstLine  = s.line, 0
		first            int // where the first element of Items starts
		inItems, isReply bool
	)
	for s.text = s.text[:0]; ; {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return errCutShort
		case err != nil:
			return err
		case len(s.text) > maxText:
			return errTooLong
		case len(open) == 0 && last != 0 && (c == ',' || c == ']' || isSpace(c)): // A word ends.
			_ = s.in.UnreadByte()
			return s.send(line, s.text, nil)
		}
		switch c {
		case '\n':
			s.line++
		case '"':
			if err := s.restOfString(); err != nil {
				return err
			}
			last = c
			continue
		case '{':
			// A line that was cut short must not take the next one with it.
			if outermost && bytes.HasSuffix(s.text, []byte("\n")) && (s.byLines && s.line == line+1 || last != ':' && (open[len(open)-1] != ']' || last != '[' && last != ',')) {
				_ = s.in.UnreadByte()
				return errCutShort
			}
			if inItems && len(open) == 2 {
				first, firstLine = len(s.text), s.line
			}
			open = append(open, '}')
		case '[':
			if len(open) == 1 {
				inItems = mayBeReply && bytes.Contains(s.text[max(0, len(s.text)-32):], []byte(`"Items"`)) && replyItems.Match(s.text)
			}
			open = append(open, ']')
		case '}', ']':
			if len(open) == 0 || open[len(open)-1] != c {
				if outermost {
					s.skipLine()
				}
				return errCutShort
			}
			open = open[:len(open)-1]
		}
		if s.text = append(s.text, c); !isSpace(c) {
			last = c
		}
		switch {
		case c != '}' && c != ']':
		case len(open) == 0 && isReply:
			return nil
		case len(open) == 0:
			return s.send(line, s.text, nil)
		case len(open) == 1:
			inItems = false
		case inItems && len(open) == 2:
			if inItems = false; c == '}' && s.isReplyItem(string(s.text[first:])) {
				if err := s.send(firstLine, s.text[first:], nil); err != nil {
					return err
				}
				if err := s.array(false); err != nil {
					return err
				}
				isReply, open, s.text = true, open[:1], s.text[:0]
			}
		}
	}
}

// restOfString adds a string whose opening quote was read.
func (s *splitter) restOfString() error {
	s.text = append(s.text, '"')
	for escaped := false; len(s.text) <= maxText; {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return errCutShort
		case err != nil:
			return err
		case c == '\n':
			s.line++
			return errCutShort
		}
		if s.text = append(s.text, c); c == '"' && !escaped {
			return nil
		}
		escaped = c == '\\' && !escaped
	}
	return errTooLong
}
