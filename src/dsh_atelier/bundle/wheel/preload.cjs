require('./repair.cjs')

// The launcher holds our standard input open, so its end means that the launcher has gone or asks us to stop.
// Windows has no signal that could say so.
process.stdin.once('end', () => process.emit('SIGTERM')).resume()
// By then nobody may be reading our output.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
