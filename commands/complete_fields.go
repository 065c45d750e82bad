package commands

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tasks/commands/cli"
	"tasks/exec"
	"tasks/taskfs/textutil"
)

// offerFromTasks offers, once each and in order, the words that the recent tasks give.
func offerFromTasks(m *exec.Manager, wordsOf func(*exec.Task) []string) cli.Offer {
	words := map[string]bool{}
	for _, t := range m.Lists.Cached(nil, offeredTasks) {
		for _, word := range wordsOf(t) {
			words[word] = true
		}
	}
	delete(words, "")
	return cli.Words(slices.Sorted(maps.Keys(words))...)
}

func groupOf(t *exec.Task) []string { return []string{t.Group} }

func labelsOf(t *exec.Task) []string { return t.Labels() }

// offerPaths offers the gjson paths that the recent tasks have, labels and results included.
func offerPaths(m *exec.Manager) cli.Offer {
	return offerFromTasks(m, func(t *exec.Task) []string {
		document, _ := textutil.JSON(m.Lists.WithResult(t)) // after an error there are none to offer
		return leafPaths(gjson.ParseBytes(document), "")
	})
}

// maxPathDepth is enough for result.structured.metrics.loss.
const maxPathDepth = 4

func leafPaths(object gjson.Result, prefix string) (paths []string) {
	for key, value := range object.ForEach {
		path := prefix + gjson.Escape(key.Str)
		if value.IsObject() && strings.Count(path, ".")+1 < maxPathDepth {
			paths = append(paths, leafPaths(value, path+".")...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

// inList makes an offer for the last item of a comma-separated list. An item may start with the
// given sign.
func inList(offer cli.Offer, typed, sign string) cli.Offer {
	lead := typed[:strings.LastIndexByte(typed, ',')+1]
	if strings.HasPrefix(typed, lead+sign) {
		lead += sign
	}
	for i := range offer.Words {
		offer.Words[i].Term = lead + offer.Words[i].Term
	}
	return offer
}
