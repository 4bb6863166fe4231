package disk_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/shardbook/shardbook/generator/internal/disk"
)

func TestAFileThatChangesOnceOpenedIsNeverTakenForTheSame(t *testing.T) {
	for _, size := range []int{10, 8 << 20} { // hashed before it is read, and while it is
		files := disk.Files{Dir: t.TempDir()}
		path := filepath.Join(files.Dir, "data")
		if err := os.WriteFile(path, make([]byte, size), 0o666); err != nil {
			t.Fatal(err)
		}
		for settled := false; !settled; time.Sleep(5 * time.Millisecond) {
			info, err := os.Stat(path)
			settled = err != nil || disk.StampOf(info).Settled
		}
		record := func() *disk.Recorder {
			recorder := &disk.Recorder{Files: files}
			if file, err := recorder.Open("data"); err != nil || file.Close() != nil {
				t.Fatal(err)
			}
			return recorder
		}
		if !files.Unchanged(record().Reads()) {
			t.Errorf("%d bytes: an untouched file counts as changed", size)
		}
		recorder := record()
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err == nil {
			_, err = file.WriteAt([]byte{1}, int64(size-1))
		}
		if err != nil || file.Close() != nil {
			t.Fatal(err)
		}
		if files.Unchanged(recorder.Reads()) {
			t.Errorf("%d bytes: the change was missed", size)
		}
	}
}
