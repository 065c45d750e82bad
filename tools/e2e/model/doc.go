// Package model runs random commands from several clients and contexts at once, kills and
// stops processes among them, and holds every answer against a small model of what tasks promises.
//
// The test goes in rounds. Within one, each answer must be no older than what was known when
// its command began. At its end the queues must drain, and every outcome must be explained by
// what was asked for and by what the commands themselves wrote down.
//
// The seed fixes each client's choices, but not how the clients interleave.
package model
