// Package model runs random commands from several clients and contexts at once, kills and
// stops processes among them, and holds every answer against a small model of what tasks promises.
//
// It fails if anything acknowledged is lost, anything runs twice or in the wrong context, a finished
// task has a live process, a slot or lease is shared, or an outcome has no cause.
//
// The test goes in rounds. Within one, each answer must be no older than what was known when
// its command began. At its end the queues must drain, and every outcome must be explained by
// what was asked for and by what the commands themselves wrote down. One round in four is calm: it
// has no kills, so nothing excuses a loss in it.
//
// The seed fixes each client's choices, but not how the clients interleave. So a failure prints
// the task's events and trace.
package model
