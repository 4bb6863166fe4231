package results

import (
	"regexp"
	"slices"
	"strings"
)

var (
	privateName = regexp.MustCompile(`(^|_)(host|hostname|hosts|server|node|pod|url|uri|endpoint|ip|addr|address|port|path|dir|folder|user|username|email|password|secret|key|token)$|^(host|rpc)_`)
	// address matches a URL, a mail address, an IPv4 address, and a host with its port.
	address = regexp.MustCompile(`://|@.+\.|\b\d{1,3}(\.\d{1,3}){3}\b|[a-zA-Z][\w.-]*:\d{4,5}\b`)
	// localPath matches the start of a path, which a model's name such as "org/model" is not.
	localPath = regexp.MustCompile(`^(/|~/|\.\.?[/\\]|\\\\|[a-zA-Z]:[/\\]|\w+://)`)
)

// mayBePath is a quick test that every match of localPath passes.
func mayBePath(name string) bool {
	return strings.IndexAny(name, `/~.\`) == 0 || strings.Contains(name, ":")
}

func isPrivateOrList(value string) bool {
	return strings.HasPrefix(value, "[") || strings.ContainsAny(value, ":@.") && address.MatchString(value)
}

func pathElements(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

// withoutFolders leaves the last element of a path, and other text as it is.
func withoutFolders(value string) string {
	if at := strings.LastIndexAny(value, `/\`); at >= 0 && (localPath.MatchString(value) || strings.HasSuffix(value, ".gguf")) {
		return value[at+1:]
	}
	return value
}

// shortestEnds returns the shortest ending of each path that distinguishes it from the others.
func shortestEnds(paths []string) map[string]string {
	// Paths whose endings are still equal at this depth are treated as the same.
	const mostElements = 4
	ends := make(map[string]string, len(paths))
	for depth := 1; len(paths) > 0; depth++ {
		sharing := map[string]int{}
		for _, path := range paths {
			elements := pathElements(path)
			ends[path] = strings.Join(elements[max(0, len(elements)-depth):], "/")
			sharing[ends[path]]++
		}
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return sharing[ends[path]] == 1 || depth == mostElements })
	}
	return ends
}

// hideModelPaths shortens the names of models that were loaded from a folder.
func (s *Set) hideModelPaths() {
	var paths []string
	seen := map[string]bool{}
	for i := range s.Runs {
		if name := s.Runs[i].Model; (i == 0 || name != s.Runs[i-1].Model) && mayBePath(name) && !seen[name] {
			if seen[name] = true; localPath.MatchString(name) {
				paths = append(paths, name)
			}
		}
	}
	if paths == nil {
		return
	}
	ends := shortestEnds(paths)
	for i := range s.Runs {
		if end := ends[s.Runs[i].Model]; end != "" {
			s.Runs[i].Model = end
		}
	}
}
