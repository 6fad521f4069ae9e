// Loaded into VS Code's server, which would outlive a killed sidecar. The sidecar holds our standard input open.
// The server's children would inherit this preload.
process.execArgv.length = 0
process.stdin.once('end', () => process.exit()).resume()
process.stdout.on('error', () => {})
