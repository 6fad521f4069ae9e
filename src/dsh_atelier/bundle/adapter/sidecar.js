/** The Python process: starting it, keeping it alive, and JSON-RPC with it. */
import { spawn } from 'node:child_process'
import { EventEmitter } from 'node:events'
import { createInterface } from 'node:readline'
import { environmentWithoutKeys, findPython, isOursToSetUp } from './python.js'

const PATIENCE_SECONDS = Math.max(Number(process.env.DSH_ATELIER_PATIENCE) || 30, 1)
const BEATS = 3
const LONGEST_RESTART_DELAY_MS = 60_000
const STOP_GRACE_MS = 4_000
const DOWN = {
  code: 503,
  data: {
    en: 'dsh-atelier’s helper process is not running. Settings → Atelier says why.',
    zh: 'dsh-atelier 的辅助进程没有运行，原因见“设置 → Atelier 工坊”。',
  },
}

export class SidecarError extends Error {
  /** @param {{code: number, data: Atelier.Text}} error */
  constructor({ code, data }) {
    super(data.en)
    this.status = code
    this.text = data
  }
}

/**
 * Emits the sidecar's notifications by their method names, `down` when it has ended,
 * `missing` when it has no Python, and `failing` with the reason when it ended before it had said anything.
 */
export class Sidecar extends EventEmitter {
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child
  /** @type {Map<number, {resolve: (result: unknown) => void, reject: (error: Error) => void}>} */
  #pending = new Map()
  /** @type {NodeJS.Timeout | undefined} */
  #restartTimer
  /** @type {NodeJS.Timeout | undefined} */
  #heartbeat
  #silentBeats = 0
  #heard = false
  #lastWords = ''
  #lastReason = ''
  #failures = 0
  #lastId = 0
  #stopped = false
  #home
  #methods

  /**
   * @param {string} home
   * @param {Record<string, (params: any) => Promise<unknown>>} methods What the sidecar may ask of us.
   */
  constructor(home, methods) {
    super()
    this.#home = home
    this.#methods = methods
  }

  start() {
    if (this.#child || this.#stopped) return
    clearTimeout(this.#restartTimer)
    const startedAt = Date.now()
    this.#heard = false
    this.#lastWords = ''
    try {
      const python = findPython()
      if (!python) return void this.emit('missing')
      this.#child = this.#spawn(python)
    } catch (error) {
      this.#ended(String(error), startedAt)
      return
    }
    const child = this.#child
    /** @param {unknown} reason */
    const ended = (reason) => this.#child === child && this.#ended(String(reason), startedAt)
    child.on('error', ended).on('exit', (code, signal) => ended(signal ?? `exit code ${code}`))
    child.stdin?.on('error', () => {})
    // Kept for Settings, because the desktop app has no terminal.
    child.stderr?.setEncoding('utf8').on('data', (text) => {
      this.#lastWords = (this.#lastWords + text).slice(-1000)
      console.error(text.replace(/\r?\n$/, ''))
    })
    if (child.stdout) createInterface({ input: child.stdout }).on('line', (line) => this.#receive(line))
  }

  /** Resolves once it has undone its unfinished work and ended. */
  async stop() {
    this.emit('stopping')
    this.#stopped = true
    clearTimeout(this.#restartTimer)
    const child = this.#child
    if (!child) return
    const impatience = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS)
    await new Promise((resolve) => {
      this.once('down', resolve)
      child.stdin?.end()
    })
    clearTimeout(impatience)
  }

  /**
   * After an abort this still waits for the reply, which comes when the work has been rolled back.
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    signal?.throwIfAborted()
    this.start()
    if (!this.#child) throw new SidecarError(DOWN)
    const id = ++this.#lastId
    const cancel = () => this.#send({ method: 'cancel', params: { id } })
    signal?.addEventListener('abort', cancel)
    this.#heartbeat ??= setInterval(() => this.#beat(), (PATIENCE_SECONDS * 1000) / BEATS)
    try {
      return await new Promise((resolve, reject) => {
        this.#pending.set(id, { resolve, reject })
        this.#send({ id, method, params })
      })
    } finally {
      signal?.removeEventListener('abort', cancel)
      this.#pending.delete(id)
      if (this.#pending.size === 0) {
        clearInterval(this.#heartbeat)
        this.#heartbeat = undefined
      }
    }
  }

  /** @param {string} python */
  #spawn(python) {
    // An environment that we made needs nothing of the user's PYTHONPATH, which could shadow it.
    return spawn(python, [isOursToSetUp() ? '-I' : '-P', '-m', 'dsh_atelier.sidecar'], {
      env: { ...environmentWithoutKeys(), DSH_HOME: this.#home },
      cwd: this.#home,
      windowsHide: true,
    })
  }

  /** Runs only while a call is waiting. Long work still answers a ping; a hung process does not. */
  #beat() {
    if (++this.#silentBeats >= BEATS) this.#child?.kill('SIGKILL')
    else this.request('ping', {}).catch(() => {})
  }

  /**
   * @param {string} reason
   * @param {number} startedAt
   */
  #ended(reason, startedAt) {
    this.#child = undefined
    this.#silentBeats = 0
    for (const { reject } of this.#pending.values()) reject(new SidecarError(DOWN))
    this.emit('down')
    if (this.#stopped) return
    if (!this.#heard) this.emit('failing', this.#lastWords.trim().split('\n').at(-1) || reason)
    this.#failures = Date.now() - startedAt > LONGEST_RESTART_DELAY_MS ? 0 : this.#failures + 1
    if (this.#heard || reason !== this.#lastReason) {
      console.error(`dsh-atelier: the helper process ended (${reason}); starting it again`)
    }
    this.#lastReason = reason
    const delay = Math.min(100 * 2 ** this.#failures, LONGEST_RESTART_DELAY_MS)
    this.#restartTimer = setTimeout(() => this.start(), delay)
  }

  /** @param {object} message */
  #send(message) {
    // Python's encoders refuse half of a surrogate pair.
    const line = JSON.stringify({ jsonrpc: '2.0', ...message }, (_, value) =>
      typeof value === 'string' ? value.toWellFormed() : value,
    )
    this.#child?.stdin?.write(`${line}\n`)
  }

  /** @param {string} line */
  #receive(line) {
    if (!line) return
    const message = parse(line)
    // Noise is no sign of life.
    if (!message) return console.error(`dsh-atelier: ignored from the helper process: ${line.slice(0, 200)}`)
    this.#silentBeats = 0
    this.#heard = true
    // An exception that escaped from here would end DSH.
    try {
      const { id, method, params, result, error } = message
      if (id === undefined) this.emit(method, params)
      else if (method) void this.#answer(id, method, params)
      else if (error) this.#pending.get(id)?.reject(new SidecarError(error))
      else this.#pending.get(id)?.resolve(result)
    } catch (error) {
      console.error('dsh-atelier: could not handle a message from the helper process', error)
    }
  }

  /**
   * @param {number} id
   * @param {string} method
   * @param {unknown} params
   */
  async #answer(id, method, params) {
    const asker = this.#child
    const reply = await Promise.resolve(params)
      .then(this.#methods[method])
      .then(
        (result) => ({ result }),
        (error) => ({ error: { code: 500, message: String(error?.message ?? error) } }),
      )
    if (asker === this.#child) this.#send({ id, ...reply })
  }
}

/**
 * @param {string} line
 * @returns {any} Nothing unless it is a message.
 */
function parse(line) {
  try {
    const message = JSON.parse(line)
    return message.jsonrpc === '2.0' ? message : undefined
  } catch {
    return undefined
  }
}
