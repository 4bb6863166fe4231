//go:build unix

package main

import (
	"bufio"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// builtSite writes a site whose pages all hold some text, and gives what a clean build makes of it.
func builtSite(t *testing.T, folder, text string) (site string, built map[string]string) {
	files := memory{"site.toml": "title = 'W'"}
	for i := range 150 {
		files[fmt.Sprintf("content/%s/%d.md", []string{folder, "same"}[i%2], i)] = strings.Repeat(text+" ", 300)
	}
	site = t.TempDir()
	must(t, os.CopyFS(site, files.fs()))
	must(t, exec.Command("shardbook", "build", site).Run())
	built, err := readTree(filepath.Join(site, "public"))
	must(t, err)
	return site, built
}

func TestAKilledBuildLeavesWholeFilesAndIsRepaired(t *testing.T) {
	oldSite, before := builtSite(t, "old", "before")
	newSite, after := builtSite(t, "new", "after")
	out := t.TempDir()
	// Each appears at a later step of the write.
	for _, sign := range []string{".shardbook/staging", ".shardbook/staging/60", "new"} {
		must(t, exec.Command("shardbook", "build", oldSite, "--out", out).Run())
		if got, err := readTree(out); err != nil || !maps.Equal(got, before) {
			t.Fatalf("the build before the one killed at %s differs from a clean one (%v)", sign, err)
		}
		build := exec.Command("shardbook", "build", newSite, "--out", out)
		must(t, build.Start())
		ended := make(chan error, 1)
		go func() { ended <- build.Wait() }()
		for len(ended) == 0 {
			if _, err := os.Stat(filepath.Join(out, sign)); err == nil {
				_ = build.Process.Kill() // it may just have ended
			}
			time.Sleep(100 * time.Microsecond)
		}
		got, err := readTree(out)
		must(t, err)
		for name, content := range got {
			if !strings.HasPrefix(name, ".shardbook/") && content != before[name] && content != after[name] {
				t.Errorf("killed at %s: %s is from neither site", sign, name)
			}
		}
	}
	must(t, exec.Command("shardbook", "build", newSite, "--out", out).Run())
	if got, err := readTree(out); err != nil || !maps.Equal(got, after) {
		t.Errorf("the last build differs from a clean one (%v)", err)
	}
}

func TestServePrintsItsAddressAndStopsOnInterrupt(t *testing.T) {
	site := t.TempDir()
	must(t, os.CopyFS(site, memory{"site.toml": "title = 'W'"}.fs()))
	serve := exec.CommandContext(t.Context(), "shardbook", "serve", site, "--addr", "127.0.0.1:0")
	stdout, err := serve.StdoutPipe()
	must(t, err)
	must(t, serve.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	response, err := http.Get(strings.TrimSpace(strings.TrimPrefix(line, "Previewing at ")))
	must(t, err)
	must(t, response.Body.Close())
	if response.StatusCode != http.StatusOK {
		t.Errorf("status %d", response.StatusCode)
	}
	must(t, serve.Process.Signal(os.Interrupt))
	must(t, serve.Wait())
}
