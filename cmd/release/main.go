// Release builds the packages of shardbook into .dist/. It is a development tool, not for outside use.
//
//	go run ./cmd/release [-version v1.2.3] [-targets linux/amd64,darwin/arm64]
//
// Run it at the top of the checkout. One commit, version and Go toolchain always give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shardbook/shardbook/generator"
)

const (
	distFolder  = ".dist"
	mainPackage = "./cmd/shardbook"
	buildTags   = "-tags=release"
)

var (
	allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	// A version goes into file names and the linker's flags.
	versionPattern = regexp.MustCompile(`^[\w.+-]+$`)
)

func main() {
	version := flag.String("version", "", "the version to stamp (default: what git describe says)")
	targets := flag.String("targets", strings.Join(allTargets, ","), "the systems to build for")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*version, strings.Split(*targets, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// A release is what the packages of all targets share.
type release struct {
	version  string
	modified time.Time
	readme   []byte
	browser  map[string][]byte // the licences of the browser libraries
}

func run(version string, targets []string) error {
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("there is no target %q; the targets are %s", target, strings.Join(allTargets, ", "))
		}
	}
	r, err := prepare(version)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(distFolder); err != nil {
		return err
	}
	if err := os.Mkdir(distFolder, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range targets {
		name, archive, err := r.pack(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(distFolder, name), archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Printf("%s (%.1f MB)\n", filepath.Join(distFolder, name), float64(len(archive))/1e6)
	}
	return os.WriteFile(filepath.Join(distFolder, "checksums.txt"), checksums, 0o644)
}

func prepare(version string) (r release, err error) {
	if _, err := os.Stat(mainPackage); err != nil {
		return r, fmt.Errorf("run this at the top of the checkout: %w", err)
	}
	if err := checkEngine(); err != nil {
		return r, err
	}
	if r.version = version; version == "" {
		if r.version, err = output(nil, "git", "describe", "--tags", "--always", "--dirty"); err != nil {
			return r, err
		}
	}
	if !versionPattern.MatchString(r.version) {
		return r, fmt.Errorf("%q cannot be a version; give -version one such as v1.2.3", r.version)
	}
	committed, err := output(nil, "git", "log", "-1", "--no-show-signature", "--format=%ct")
	if err != nil {
		return r, err
	}
	seconds, err := strconv.ParseInt(committed, 10, 64)
	if err != nil {
		return r, err
	}
	r.modified = time.Unix(seconds, 0)
	if r.readme, err = os.ReadFile("README.md"); err != nil {
		return r, err
	}
	r.browser, err = generator.EmbedLibraries(".")
	return r, err
}

// pack builds one target, and returns its archive.
func (r release) pack(target string) (name string, content []byte, err error) {
	system, processor, _ := strings.Cut(target, "/")
	// The other variables override settings that would make the binary differ between machines.
	env := []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off"}
	program, err := r.compile(env)
	if err != nil {
		return "", nil, err
	}
	licences, err := goLicences(env)
	if err != nil {
		return "", nil, err
	}
	a := archive{folder: fmt.Sprintf("shardbook_%s_%s_%s", r.version, system, processor), modified: r.modified}
	a.files = []file{{name: "README.md", content: r.readme}}
	for _, texts := range []map[string][]byte{licences, r.browser} {
		for path, text := range texts {
			a.files = append(a.files, file{name: "third-party-licences/" + path, content: text})
		}
	}
	if system == "windows" {
		a.files = append(a.files, file{"shardbook.exe", program, true})
		content, err = a.zip()
		return a.folder + ".zip", content, err
	}
	a.files = append(a.files, file{"shardbook", program, true})
	content, err = a.tarGz()
	return a.folder + ".tar.gz", content, err
}

func (r release) compile(env []string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "shardbook-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "shardbook")
	if _, err := output(env, "go", "build", buildTags, "-trimpath", "-ldflags=-s -w -X main.release="+r.version, "-o", program, mainPackage); err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// output runs a command with more environment variables, and returns what it printed.
func output(env []string, name string, args ...string) (string, error) {
	command := exec.Command(name, args...)
	command.Env = append(os.Environ(), env...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, &complaints)
	}
	return strings.TrimSpace(string(printed)), nil
}
