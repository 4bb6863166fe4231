package site

import (
	"strings"

	"github.com/shardbook/shardbook/generator/internal/page"
)

// repositoryFolder holds the images that a page shows from outside content/ and static/.
const repositoryFolder = "assets/repository/"

// followOutside resolves a link of a page that is a symbolic link, to a file beside the real one.
// An image is published, and any other link leads to the repository.
func (j *joiner) followOutside(from *node, i int) (target, bool) {
	link := &from.page.Links[i]
	if !link.InRepository || from.links[i].node != nil {
		return target{}, false
	}
	name := link.Targets[0]
	if !from.page.Body.Links[i].Embedded {
		address := j.Config.SourceURL(page.Escape(name))
		return target{web: address + link.Suffix}, address != ""
	}
	address, e := page.AddressOf(repositoryFolder+strings.ReplaceAll(name, "../", "")), j.copied(name)
	j.claim(address, e)
	return target{url: address.URL, entry: e}, true
}
