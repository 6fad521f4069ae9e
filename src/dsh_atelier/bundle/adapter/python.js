/** The Python that runs the sidecar. This is decided here because there may be no Python yet. */
import { execFile } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

export const BUNDLE = fileURLToPath(new URL('..', import.meta.url))

const WINDOWS = process.platform === 'win32'
/** Written by the launcher and by `dsh-atelier install`. Without it we are in a copy of the repository. */
const POINTER = join(BUNDLE, 'sidecar.json')
const REPOSITORY = resolve(BUNDLE, '..', '..', '..')
/** Inside the package, so that DSH's upgrade renews it and DSH's removal removes it. */
const ENVIRONMENT = join(REPOSITORY, '.venv')
const SYNC = 'sync --frozen --no-dev --inexact --no-install-package deepseek-harness-runtime-bin --project'
const LONGEST_SYNC_MS = 20 * 60_000
const GET_UV = WINDOWS
  ? 'powershell -ExecutionPolicy ByPass -c "irm https://astral.sh/uv/install.ps1 | iex"'
  : 'curl -LsSf https://astral.sh/uv/install.sh | sh'

/** @param {string} name */
const executable = (name) => (WINDOWS ? `${name}.exe` : name)
/** @param {string} name */
const program = (name) => join(ENVIRONMENT, WINDOWS ? 'Scripts' : 'bin', executable(name))

/**
 * For PowerShell on Windows, and a POSIX shell elsewhere.
 * @param {string} word
 */
const quoted = (word) => `'${word.replaceAll("'", WINDOWS ? "''" : `'\\''`)}'`

/** A repository's hooks and a package's build run below us, and have no use for a model's key. */
export const environmentWithoutKeys = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_API_KEY$/i.test(name)))

/** @returns {string | undefined} Nothing until it has been set up. */
export function findPython() {
  if (existsSync(POINTER)) return JSON.parse(readFileSync(POINTER, 'utf8')).python
  // An interrupted setup leaves a Python, but not yet our command.
  return [program('dsh-atelier'), program('python')].every(existsSync) ? program('python') : undefined
}

/** An uninstall takes the pointer too, and leaves no project for uv. */
export const isOursToSetUp = () => !existsSync(POINTER) && existsSync(join(REPOSITORY, 'uv.lock'))

/** An app started from the Dock or the Start menu has a short PATH, and any has the PATH of its start. */
function findUv() {
  const usual = [join(homedir(), '.local', 'bin'), join(homedir(), '.cargo', 'bin')]
  const homebrew = process.platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : []
  return [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), ...usual, ...homebrew]
    .map((folder) => join(folder, executable('uv')))
    .find(existsSync)
}

/**
 * Rejects with the reason in a few lines.
 * @param {AbortSignal} signal
 */
export async function setUpPython(signal) {
  const uv = findUv()
  if (!uv) throw new Error('uv: not found')
  const env = { ...environmentWithoutKeys(), UV_PROJECT_ENVIRONMENT: ENVIRONMENT, NO_COLOR: '1' }
  const options = { env, cwd: REPOSITORY, signal, timeout: LONGEST_SYNC_MS, windowsHide: true }
  await promisify(execFile)(uv, ['--quiet', ...SYNC.split(' '), REPOSITORY], options).catch((error) => {
    throw new Error(
      String(error.stderr || error.message)
        .trim()
        .slice(-1000),
    )
  })
}

/**
 * The one command that mends a missing or broken Python.
 * @param {string} profile
 */
export function remedy(profile) {
  if (!isOursToSetUp()) return profile === 'atelier' ? undefined : `dsh-atelier install --profile ${profile}`
  const uv = findUv()
  return uv ? `${WINDOWS ? '& ' : ''}${quoted(uv)} ${SYNC} ${quoted(REPOSITORY)}` : GET_UV
}
