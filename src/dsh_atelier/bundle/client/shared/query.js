/** A route's answer as React state: shared by all who show it, and asked again when the sidecar says so. */
import { call } from './api.js'
import { React } from './dsh.js'

/**
 * Neither field while loading. After a failure `data` is still the last answer.
 * @template Data
 * @typedef {{data?: Data, failure?: import('./api.js').Failure}} Answer
 */

class Query {
  /** @type {Answer<any>} */
  answer = {}
  /** @type {Set<() => void>} */
  listeners = new Set()
  /** @type {Promise<void> | undefined} */
  #asking
  #outdated = false

  /**
   * @param {string} route
   * @param {{conversation?: string}} body
   */
  constructor(route, body) {
    this.route = route
    this.body = body
  }

  /** One request at a time, so that a burst of changes costs two and answers never cross. */
  ask() {
    this.#outdated = true
    this.#asking ??= this.#askUntilCurrent()
    return this.#asking
  }

  async #askUntilCurrent() {
    while (this.#outdated) {
      this.#outdated = false
      this.answer = await call(this.route, this.body).then(
        (data) => ({ data }),
        (failure) => ({ data: this.answer.data, failure }),
      )
      for (const listener of this.listeners) listener()
    }
    this.#asking = undefined
  }
}

/** @type {Map<string, Query>} */
const queries = new Map()
const LOADING = {}

/**
 * @param {string} key
 * @param {() => void} listener
 */
function follow(key, listener) {
  const [route, body] = JSON.parse(key)
  if (body === null) return () => {}
  const query = queries.get(key) ?? new Query(route, body)
  if (query.listeners.size === 0) void query.ask()
  queries.set(key, query)
  query.listeners.add(listener)
  return () => {
    query.listeners.delete(listener)
    if (query.listeners.size === 0) queries.delete(key)
  }
}

/**
 * Outside React. Returns the undo.
 * @template {keyof Atelier.Answers} Route
 * @param {Route} route
 * @param {(data: Atelier.Answers[Route]) => void} onData
 */
export function watchQuery(route, onData) {
  const key = JSON.stringify([route, {}])
  function pass() {
    const data = queries.get(key)?.answer.data
    if (data) onData(data)
  }
  pass()
  return follow(key, pass)
}

/**
 * Resolves when the new answers are there.
 * @param {Atelier.Refresh} event
 */
export function refresh({ route, conversation }) {
  const outdated = [...queries.values()].filter(
    (query) =>
      (!route || route === query.route) && (!conversation || conversation === query.body.conversation),
  )
  return Promise.all(outdated.map((query) => query.ask()))
}

/**
 * @template {keyof Atelier.Answers} Route
 * @param {Route} route
 * @param {object | null} [body] With null, nothing is asked.
 * @param {unknown} [dependency] Something that the answer depends on, and that only the page hears of.
 * @returns {Answer<Atelier.Answers[Route]>}
 */
export function useQuery(route, body = {}, dependency = undefined) {
  const key = JSON.stringify([route, body])
  const subscribe = React.useCallback((/** @type {() => void} */ listener) => follow(key, listener), [key])
  const seen = React.useRef(dependency)
  React.useEffect(() => {
    if (seen.current !== dependency) void queries.get(key)?.ask()
    seen.current = dependency
  }, [key, dependency])
  return React.useSyncExternalStore(subscribe, () => queries.get(key)?.answer ?? LOADING)
}

/**
 * For a search: while the next answer is on its way, the last one stays in view as `stale`.
 * @template {keyof Atelier.Answers} Route
 * @param {Route} route
 * @param {object | null} body
 */
export function useSteadyQuery(route, body) {
  const { data, failure } = useQuery(route, body)
  const last = React.useRef(data)
  last.current = data ?? last.current
  return { data: last.current, failure, stale: !data && !failure }
}
