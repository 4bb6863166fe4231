// Package textfile turns text as editors and spreadsheets save it into UTF-8.
// It is not for outside use.
package textfile

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives a whole file as UTF-8 with LF line ends and no byte order mark.
func Decode(content []byte) []byte {
	if !utf8.Valid(content) || utf16Order(content) != nil {
		content, _ = io.ReadAll(NewReader(bytes.NewReader(content))) // reading from memory and decoding cannot fail
	}
	content = bytes.TrimPrefix(content, byteOrderMark)
	if bytes.IndexByte(content, '\r') >= 0 {
		content = bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	return content
}

// IsLegacy reports whether Decode reads some bytes as Windows-1252. Doubtful says that they come
// in runs, as the letters of Chinese, Japanese and Cyrillic encodings do and European accents do not.
func IsLegacy(content []byte) (legacy, doubtful bool) {
	if utf8.Valid(content) || utf16Order(content) != nil {
		return false, false
	}
	for run := 0; len(content) > 0 && !doubtful; content = content[1:] {
		if run++; content[0] < utf8.RuneSelf {
			run = 0
		}
		doubtful = run > 3
	}
	return true, doubtful
}

var byteOrderMark = []byte("\ufeff")

// NewReader decodes a stream: UTF-8 or UTF-16, with or without a byte order mark.
// Bytes that are not UTF-8 are read as Windows-1252. Line ends stay as they are.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, _ := buffered.Peek(4) // a read error comes again with the first Read
	if order := utf16Order(head); order != nil {
		return transform.NewReader(buffered, unicode.UTF16(*order, unicode.UseBOM).NewDecoder())
	}
	if bytes.HasPrefix(head, byteOrderMark) {
		_, _ = buffered.Discard(len(byteOrderMark)) // already buffered
	}
	return transform.NewReader(buffered, legacyBytes{})
}

func utf16Order(head []byte) *unicode.Endianness {
	// Without a byte order mark, UTF-16 is recognised by the zero bytes in its first two ASCII characters.
	unmarked := func(zero, other int) bool {
		return len(head) >= 4 && head[zero] == 0 && head[zero+2] == 0 && head[other] != 0 && head[other+2] != 0
	}
	switch {
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}) || unmarked(1, 0):
		return new(unicode.LittleEndian)
	case bytes.HasPrefix(head, []byte{0xfe, 0xff}) || unmarked(0, 1):
		return new(unicode.BigEndian)
	}
	return nil
}

// windows1252 is 0x80 to 0x9F; the bytes above are their own code points.
var windows1252 = []rune("€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ")

// legacyBytes passes UTF-8 through and decodes every other byte as Windows-1252.
type legacyBytes struct{ transform.NopResetter }

func (legacyBytes) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if len(src) <= len(dst) && utf8.Valid(src) {
		return copy(dst, src), len(src), nil
	}
	for read < len(src) {
		r, size := utf8.DecodeRune(src[read:])
		if r == utf8.RuneError && size == 1 {
			if !atEOF && !utf8.FullRune(src[read:]) {
				return written, read, transform.ErrShortSrc
			}
			if r = rune(src[read]); r < 0xa0 {
				r = windows1252[r-0x80]
			}
		}
		if written+utf8.RuneLen(r) > len(dst) {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}
