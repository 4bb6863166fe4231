package input_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/input"
)

func zipped(t *testing.T, content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(content); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestFilesAreReadWholeOrRefused(t *testing.T) {
	sound := zipped(t, []byte("a,b\r\n"))
	for want, content := range map[string][]byte{
		"a,b\na,b\n":                  bytes.Repeat(sound, 2),
		"f: the gzip data is cut":     sound[:len(sound)-3],
		"corrupt in its header":       sound[:4],
		"f: is a Git LFS pointer":     []byte("version https://git-lfs.github.com/spec/v1\n"),
		"f: grows more than 500 time": bytes.Repeat(zipped(t, make([]byte, 4<<20)), 1000),
	} {
		got, err := input.ReadText(engine.Memory{"f": content}, "f")
		if err == nil && string(got) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %.40q, %v; want %q", got, err, want)
		}
	}
}
