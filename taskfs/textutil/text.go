// Package textutil reads, cleans, shortens and quotes text that comes from users.
package textutil

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Clip shortens text to at most limit characters, ending a cut with an ellipsis.
func Clip(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		count++
		if count == limit {
			cut = i
		}
		if count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// Quote makes a user's text safe, and short enough, to put in a message.
func Quote(text string) string { return strconv.Quote(Clip(text, 160)) }

// ShellLine writes arguments as a line that a POSIX shell reads back the same.
func ShellLine[S ~string](args []S) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=@%+,"
	words := Strings[string](args)
	for i, word := range words {
		if word == "" || strings.Trim(word, plain) != "" {
			words[i] = SingleQuote(word)
		}
	}
	return strings.Join(words, " ")
}

// SingleQuote writes text as one word of a POSIX shell.
func SingleQuote(text string) string { return "'" + EscapeSingleQuotes(text) + "'" }

// EscapeSingleQuotes writes text for a place between a shell's single quotes.
func EscapeSingleQuotes(text string) string { return strings.ReplaceAll(text, "'", `'\''`) }

// Tail is the end of text as valid UTF-8, of at most limit bytes.
func Tail(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	for len(text) > limit {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return text
}
