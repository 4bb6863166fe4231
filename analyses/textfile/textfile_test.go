package textfile_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/textfile"
)

func TestEverySavedFormGivesTheSameText(t *testing.T) {
	for name, saved := range map[string]string{
		"UTF-8 with a mark":  "\xef\xbb\xbfa µ€\r\n",
		"Windows-1252":       "a \xb5\x80\r",
		"UTF-16 LE":          "\xff\xfea\x00 \x00\xb5\x00\xac\x20\n\x00",
		"UTF-16 BE":          "\xfe\xff\x00a\x00 \x00\xb5\x20\xac\x00\n",
		"UTF-16 without one": "a\x00 \x00\xb5\x00\xac\x20\n\x00",
	} {
		if got := string(textfile.Decode([]byte(saved))); got != "a µ€\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func FuzzStreamsAreValidHoweverTheyAreCut(f *testing.F) {
	f.Add("größe 🚀 \xe9\xf0\x9f")
	f.Fuzz(func(t *testing.T, saved string) {
		whole, _ := io.ReadAll(textfile.NewReader(strings.NewReader(saved)))
		cut, err := io.ReadAll(textfile.NewReader(iotest.OneByteReader(strings.NewReader(saved))))
		if err != nil || string(cut) != string(whole) || !utf8.Valid(whole) {
			t.Fatalf("%q gave %q, and bytewise %q (%v)", saved, whole, cut, err)
		}
	})
}
