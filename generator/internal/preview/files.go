package preview

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"io"
	"net/url"
	"os"
	"path"
	"strings"

	"golang.org/x/net/html"
)

// filesVersion changes when an image, or another file that a page shows, does. The page's HTML
// would stay the same.
func (e *edition) filesVersion(page []byte, address *url.URL) uint64 {
	hash := fnv.New64a()
	base, _ := url.PathUnescape(e.Config.BasePath) // config escaped it
	for _, reference := range shownFiles(page) {
		target, err := address.Parse(reference)
		if err != nil || target.Host != "" || target.Scheme != "" {
			continue
		}
		file, found := e.Find(strings.TrimPrefix(target.Path, base))
		switch {
		case !found, path.Ext(file.Path) == ".html": // a framed page updates itself
		case file.Copy != "":
			if info, err := os.Stat(file.Copy); err == nil {
				fmt.Fprint(hash, file.Path, info.Size(), info.ModTime().UnixNano())
			}
		case !strings.HasPrefix(file.Path, "assets/"): // those are named for their content
			if content, err := open(file); err == nil {
				_, _ = io.Copy(hash, content) // a file that fails now counts as changed when it can be read
				content.Close()
			}
		}
	}
	return hash.Sum64()
}

// shownFiles lists the addresses that a browser loads along with a page.
func shownFiles(page []byte) (references []string) {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		tag, more := tokens.TagName()
		for isLink := string(tag) == "link"; more; {
			var name, value []byte
			switch name, value, more = tokens.TagAttr(); string(name) {
			case "src", "poster", "data":
				references = append(references, string(value))
			case "href":
				if isLink {
					references = append(references, string(value))
				}
			case "srcset":
				for choice := range strings.SplitSeq(string(value), ",") {
					reference, _, _ := strings.Cut(strings.TrimSpace(choice), " ")
					references = append(references, reference)
				}
			}
		}
	}
	return references
}
