package disk

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

// A Read is one call to Files, with enough of its result to check later whether the result has changed.
type Read struct {
	Name string
	Open bool // else Name was matched
	// Digest covers the content or the matches, or else the error. It only has to notice edits, and a cryptographic
	// hash would take a fifth of the time of reading a large log.
	Digest [16]byte
	Stamp  Stamp
}

// A Recorder is Files that notes what is read. These reads are an engine's only input besides its parameters.
type Recorder struct {
	Files Files

	hashing sync.WaitGroup
	mutex   sync.Mutex
	reads   []Read
	opened  map[string]bool
}

// Reads lists what was read so far.
func (r *Recorder) Reads() []Read {
	r.hashing.Wait()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.reads)
}

// Match implements engine.Files.
func (r *Recorder) Match(pattern string) ([]string, error) {
	names, err := r.Files.Match(pattern)
	r.note(Read{Name: pattern, Digest: digestOf(names, err)})
	return names, err
}

// Open implements engine.Files. The digest is of the file as it is now, so one that
// changes while the engine reads no longer passes Files.Unchanged.
func (r *Recorder) Open(name string) (io.ReadSeekCloser, error) {
	r.mutex.Lock()
	seen := r.opened[name]
	if r.opened == nil {
		r.opened = map[string]bool{}
	}
	r.opened[name] = true
	r.mutex.Unlock()
	if !seen {
		r.noteContent(name)
	}
	return r.Files.Open(name)
}

// noteContent hashes a large file while the engine reads it, where the stamp would show a change.
func (r *Recorder) noteContent(name string) {
	const large = 4 << 20
	asked, before := Read{Name: name, Open: true}, r.Files.stamp(name)
	if before.Size < large || !before.Settled {
		r.note(r.Files.digest(asked))
		return
	}
	r.hashing.Go(func() {
		if read := r.Files.digest(asked); before.Vouches(r.Files.stamp(name)) {
			asked = read
		}
		r.note(asked) // with no digest if the file has changed, which nothing will match
	})
}

func (f Files) stamp(name string) Stamp {
	if _, info, err := f.stat(name); err == nil {
		return StampOf(info)
	}
	return Stamp{}
}

func (r *Recorder) note(read Read) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.reads = append(r.reads, read)
}

func digestOf(names []string, err error) [16]byte {
	return xxh3.Hash128(fmt.Appendf(nil, "%q %v", names, err)).Bytes()
}

// digest repeats a Read. It reads the file only if the stamp cannot prove that it is unchanged.
func (f Files) digest(last Read) Read {
	read := Read{Name: last.Name, Open: last.Open}
	if !last.Open {
		read.Digest = digestOf(f.Match(last.Name))
		return read
	}
	_, info, err := f.stat(last.Name)
	if err == nil {
		if read.Stamp = StampOf(info); last.Stamp.Vouches(read.Stamp) {
			return last
		}
		var file io.ReadCloser
		if file, err = f.Open(last.Name); err == nil {
			defer file.Close()
			hash := xxh3.New()
			_, err = io.Copy(hash, file)
			read.Digest = hash.Sum128().Bytes()
		}
	}
	if err != nil {
		read.Digest, read.Stamp = digestOf(nil, err), Stamp{}
	}
	return read
}

// Unchanged reports whether every read would give the same answer now.
// It renews their stamps in place, so that a file that was only touched is hashed just once.
func (f Files) Unchanged(reads []Read) bool {
	for i, read := range reads {
		now := f.digest(read)
		if now.Digest != read.Digest {
			return false
		}
		reads[i] = now
	}
	return true
}
