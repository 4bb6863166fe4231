//go:build unix

package main

import (
	"bytes"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestResultsThatCannotBeWrittenFailTheCommand(t *testing.T) {
	site := t.TempDir()
	must(t, os.CopyFS(site, memory{"site.toml": "title = 'W'", "content/a.md": "[broken](b.md)"}.fs()))
	t.Chdir(site)
	execute(t.Context(), []string{"build"}, nil, io.Discard, io.Discard)
	for _, line := range []string{"check --published", "check --format github", "check --format json", "diff public public", "export content/a.md", "run topology", "version", "--help"} {
		var stderr bytes.Buffer
		if status := execute(t.Context(), strings.Fields(line), nil, fullDisk{}, &stderr); status != exitBadInput || !strings.Contains(stderr.String(), "cannot write the results: no space") {
			t.Errorf("%s: status %d, %s", line, status, &stderr)
		}
	}
}

func TestAFailedExportLeavesTheOldFileAndNoOther(t *testing.T) {
	site, files := t.TempDir(), memory{"a.md": "text", "a.html": "old"}
	must(t, os.CopyFS(site, files.fs()))
	export := exec.Command("sh", "-c", "ulimit -f 4 && exec shardbook export a.md --out a.html")
	export.Dir = site
	printed, err := export.CombinedOutput()
	if got, _ := readTree(site); err == nil || !strings.Contains(string(printed), "cannot write a.html: ") || !maps.Equal(got, files) {
		t.Errorf("%v, %s; the folder holds %.50q", err, printed, got)
	}
}

// unprivileged makes a site, and a way to build it as a user whom permissions stop, as they do not stop root.
func unprivileged(t *testing.T, files memory) (site string, build func(flags ...string) (printed string, failed bool)) {
	site = t.TempDir()
	must(t, os.CopyFS(site, files.fs()))
	program, err := exec.LookPath("shardbook")
	must(t, err)
	as := &syscall.SysProcAttr{}
	if os.Getuid() == 0 {
		content, err := os.ReadFile(program)
		must(t, err)
		program, as.Credential = filepath.Join(site, "shardbook"), &syscall.Credential{Uid: 65534, Gid: 65534}
		must(t, os.WriteFile(program, content, 0o755))
		must(t, os.Chmod(filepath.Dir(site), 0o755))
		must(t, os.Chmod(site, 0o777))
	}
	return site, func(flags ...string) (string, bool) {
		command := exec.Command(program, append([]string{"build", "--no-cache", site}, flags...)...)
		command.Dir, command.SysProcAttr = site, as
		printed, err := command.CombinedOutput()
		return string(printed), err != nil
	}
}

func TestPermissionsLoseNothingAndHideNothing(t *testing.T) {
	site, build := unprivileged(t, memory{"site.toml": "title = 'W'", "content/a.md": "one", "content/v1.2/b.md": "one"})
	if printed, failed := build(); failed {
		t.Fatal(printed)
	}
	for _, c := range []struct {
		name string
		mode os.FileMode
	}{{"content/v1.2", 0}, {"content/v1.2", 0o444}, {"content/v1.2/b.md", 0}, {"content", 0}} {
		must(t, os.Chmod(filepath.Join(site, c.name), c.mode))
		for _, flags := range [][]string{nil, {"--keep-going"}} {
			printed, failed := build(flags...)
			if _, err := os.Stat(filepath.Join(site, "public/v1.2/b.html")); err != nil || !failed || !strings.Contains(printed, c.name+": error: cannot be read") {
				t.Errorf("%s with mode %o, %q: %v, %s", c.name, c.mode, flags, err, printed)
			}
		}
		must(t, os.Chmod(filepath.Join(site, c.name), 0o755))
	}

	must(t, os.WriteFile(filepath.Join(site, "site.toml"), []byte("title = 'Every page changes'"), 0o666))
	must(t, os.Chmod(filepath.Join(site, "public/v1.2"), 0o555))
	if printed, failed := build(); !failed || !strings.Contains(printed, "public/v1.2/index.html: error: cannot be written") || !strings.Contains(printed, "Wrote only part") {
		t.Errorf("with a folder that cannot be written: %s", printed)
	}
	must(t, os.Chmod(filepath.Join(site, "public/v1.2"), 0o755))
}
