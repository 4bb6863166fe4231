package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([.-]|$)`)

// goLicences gathers the licences of Go and of each module that the program links, by paths
// such as "golang.org/x/text@v0.1.0/LICENSE".
func goLicences(env []string) (map[string][]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}"
	modules, err := output(env, "go", "list", buildTags, "-deps", "-f", format, mainPackage)
	if err != nil {
		return nil, err
	}
	root, err := output(env, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	dirs := map[string]string{"go": root}
	for line := range strings.Lines(modules) {
		if module, dir, found := strings.Cut(strings.TrimSpace(line), " "); found {
			dirs[module] = dir
		}
	}
	licences := map[string][]byte{}
	for module, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		before := len(licences)
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			if licences[module+"/"+entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name())); err != nil {
				return nil, err
			}
		}
		if len(licences) == before {
			return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, dir)
		}
	}
	return licences, nil
}
