// Package input opens data files for every engine: gzipped or not, and of bounded size.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/analyses/units"
)

// Limits on the size of a file once decompressed.
const (
	MaxStreamed = 16 << 30
	MaxWhole    = 256 << 20
	// Real traces compress 10 to 50 times. A file that expands beyond the floor at a higher ratio than this is refused
	// early, before it uses gigabytes.
	maxRatio   = 500
	ratioFloor = 64 << 20
)

// Open streams a file, decompressing it if it starts like gzip. The result is an io.Seeker
// when the file is not compressed. Errors name the file.
func Open(files engine.Files, name string) (io.ReadCloser, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	head := make([]byte, 32)
	n, _ := io.ReadFull(file, head) // the caller decides whether a short file is valid
	if _, err = file.Seek(0, io.SeekStart); err == nil && engine.IsLFSPointer(bytes.NewReader(head[:n])) {
		err = errors.New(`is a Git LFS pointer, not the data; run "git lfs pull", or save the report with "shardbook freeze"`)
	}
	if err == nil && !bytes.HasPrefix(head[:n], []byte{0x1f, 0x8b}) {
		return file, nil
	}
	unzipped := &gzipFile{name: name, Closer: file, packed: counter{Reader: file}}
	if err == nil {
		if unzipped.stream, err = gzip.NewReader(&unzipped.packed); err != nil {
			err = fmt.Errorf("the gzip data is cut short or corrupt in its header (%w); copy the file again", err)
		}
	}
	if err != nil {
		return nil, errors.Join(diag.At(name, 0, "%v", err), file.Close())
	}
	return unzipped, nil
}

// ReadText reads a whole text file of at most MaxWhole bytes as UTF-8 with LF line ends.
func ReadText(files engine.Files, name string) ([]byte, error) {
	content, err := ReadAll(files, name)
	return textfile.Decode(content), err
}

// ReadAll reads a whole file of at most MaxWhole bytes as it is.
func ReadAll(files engine.Files, name string) ([]byte, error) {
	size, err := Size(files, name)
	if err != nil {
		return nil, err
	}
	file, err := Open(files, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, size)); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

// Size gives a file's size once decompressed, and refuses one above MaxWhole.
func Size(files engine.Files, name string) (int64, error) {
	size, err := measure(files, name)
	if err == nil && size > MaxWhole {
		err = diag.At(name, 0, "is larger than %s, the limit for this kind of file; keep fewer rows in it", units.Format(MaxWhole, units.Bytes))
	}
	return size, err
}

// measure gives a file's size once decompressed, or something above MaxWhole, without keeping it in memory.
func measure(files engine.Files, name string) (int64, error) {
	file, err := Open(files, name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if seeker, ok := file.(io.Seeker); ok {
		return seeker.Seek(0, io.SeekEnd)
	}
	return io.Copy(io.Discard, io.LimitReader(file, MaxWhole+1))
}

type counter struct {
	io.Reader
	total int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total += int64(n)
	return n, err
}

type gzipFile struct {
	io.Closer
	name   string
	packed counter
	stream *gzip.Reader
	total  int64
}

func (g *gzipFile) Read(p []byte) (int, error) {
	n, err := g.stream.Read(p)
	g.total += int64(n)
	switch {
	case g.total > MaxStreamed:
		return 0, diag.At(g.name, 0, "holds more than %s once decompressed, which is the limit", units.Format(MaxStreamed, units.Bytes))
	case g.total > ratioFloor && g.total/maxRatio > g.packed.total:
		return 0, diag.At(g.name, 0, "grows more than %d times when decompressed, which is the limit; if it is real data, decompress it first", maxRatio)
	case err != nil && !errors.Is(err, io.EOF):
		return n, diag.At(g.name, 0, "the gzip data is cut short or corrupt near byte %d (%v); copy the file again", g.packed.total, err)
	}
	return n, err
}
