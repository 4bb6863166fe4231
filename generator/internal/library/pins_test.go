package library

import (
	"bytes"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const themeTools = "../../../themes/"

// typed are the libraries whose types the theme uses, and which npm therefore installs.
var typed = []*Library{ECharts, KaTeX}

func TestTypesAreCheckedAgainstThePinnedVersions(t *testing.T) {
	content, err := os.ReadFile(themeTools + "package.json")
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct{ DevDependencies map[string]string }
	if err := json.Unmarshal(content, &manifest); err != nil {
		t.Fatal(err)
	}
	for _, l := range typed {
		if version := manifest.DevDependencies[l.Name]; version != l.Version {
			t.Errorf("%s is pinned, but package.json has %q", l, version)
		}
	}
}

func TestZRendersNoticeIsThatOfTheInstalledVersion(t *testing.T) {
	installed, err := os.ReadFile(themeTools + "node_modules/zrender/LICENSE")
	if err != nil {
		t.Skip("run npm ci in themes/ to check the notice")
	}
	if shipped := ECharts.AllLicenses(Files{})["licenses/LICENSE-zrender"]; !bytes.Equal(bytes.TrimSpace(shipped), bytes.TrimSpace(installed)) {
		t.Errorf("sites ship\n%s\nbut ZRender's licence is\n%s", shipped, installed)
	}
}

func TestMermaidsNoticeIsThatOfThePinnedVersion(t *testing.T) {
	shipped := Mermaid.AllLicenses(Files{})["licenses/LICENSE-bundled"]
	if !bytes.Contains(shipped, []byte(Mermaid.String()+" ")) {
		t.Errorf("notices/mermaid/LICENSE-bundled is not for %s; list the packages in its source maps, with their licences", Mermaid)
	}
}

func TestHashesMatchTheInstalledPackages(t *testing.T) {
	for _, l := range typed {
		installed, files := os.DirFS(themeTools+"node_modules/"+l.Name), Files{}
		if _, err := fs.Stat(installed, "package.json"); err != nil {
			t.Skip("run npm ci in themes/ to check the hashes")
		}
		err := fs.WalkDir(installed, ".", func(name string, _ fs.DirEntry, err error) error {
			if err == nil && l.ships(name) {
				files[name], err = fs.ReadFile(installed, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		checkHashes(t, l, files)
	}
}

func TestMermaidsHashesMatchItsPackage(t *testing.T) {
	cache, _ := os.UserCacheDir() // without one, it is fetched each time
	files, err := NewStore(filepath.Join(cache, "shardbook")).Get(Mermaid)
	if err != nil && !strings.Contains(err.Error(), "digest") {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	checkHashes(t, Mermaid, files)
}

func checkHashes(t *testing.T, l *Library, files Files) {
	if digest := files.digest(); digest != l.digest {
		t.Errorf("the digest of %s is %s", l, digest)
	}
	for _, entry := range []Entry{l.Script, l.Style} {
		hash := sha512.Sum384(files[entry.Path])
		if integrity := "sha384-" + base64.StdEncoding.EncodeToString(hash[:]); entry.Path != "" && integrity != entry.Integrity {
			t.Errorf("the integrity of %s in %s is %s", entry.Path, l, integrity)
		}
	}
}
