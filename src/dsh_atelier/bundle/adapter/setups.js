/** Each conversation's setup, read from the files that the sidecar writes. Needs no living sidecar. */
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { isWithin, realPath } from './paths.js'

/**
 * For a conversation that ought to have a setup and has none.
 * @type {Atelier.SetupFile}
 */
const LOCKED = {
  setup: {
    cwd: null,
    root: null,
    read_only: true,
    protected: [],
    context: 'This conversation has no record of where it may write, so every file is read-only for now.',
    hooks: true,
  },
  bubblewrap: [],
  seatbelt: '',
}

export class Setups {
  /** @type {Map<string, Atelier.SetupFile | undefined>} */
  #held = new Map()
  #ctx
  #homePath
  #managedFolders

  /**
   * @param {Host.Context} ctx
   * @param {(...segments: string[]) => string} homePath
   */
  constructor(ctx, homePath) {
    this.#ctx = ctx
    this.#homePath = homePath
    this.#managedFolders = ['Worktrees', 'scratch'].map((name) => realPath(homePath(name)))
  }

  /**
   * @param {Host.Session} session
   * @returns {Atelier.SetupFile | undefined}
   */
  of(session) {
    const { origin, parentSession } = session.header
    if (origin === 'subagent' && parentSession) return this.ofId(parentSession)
    const own = this.#read(session.id)
    if (own) return own
    const forkOfConfined = parentSession && this.ofId(parentSession)?.setup.hooks
    return forkOfConfined || this.isManaged(this.#ctx.workingDirectory.get(session)) ? LOCKED : undefined
  }

  /** @param {string} id */
  ofId(id) {
    const session = this.#ctx.sessions.get(id)
    return session ? this.of(session) : this.#read(id)
  }

  /** @param {Host.Session} session */
  isUndecidedFork({ id, header: { origin, parentSession } }) {
    return Boolean(parentSession && origin !== 'subagent' && !this.#read(id))
  }

  /**
   * Whether a path is among the folders that we make for conversations.
   * @param {string} path
   */
  isManaged(path) {
    return this.#managedFolders.some((folder) => isWithin(path, folder))
  }

  /**
   * Let go of the copy held, so that the file counts from now on.
   * @param {string} id
   */
  forget(id) {
    this.#held.delete(id)
  }

  /** @param {string} id */
  #read(id) {
    if (!this.#held.has(id)) {
      const name = `${createHash('sha256').update(id).digest('hex')}.json`
      this.#held.set(id, load(this.#homePath('atelier', 'setups', name)))
    }
    return this.#held.get(id)
  }
}

/**
 * @param {string} file
 * @returns {Atelier.SetupFile | undefined}
 */
function load(file) {
  try {
    const loaded = JSON.parse(readFileSync(file, 'utf8'))
    return Array.isArray(loaded.setup.protected) ? loaded : LOCKED
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT' ? undefined : LOCKED
  }
}
