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
  #asking = false
  #outdated = false

  /**
   * @param {string} route
   * @param {string | undefined} conversation
   */
  constructor(route, conversation) {
    this.route = route
    this.conversation = conversation
  }

  /** One request at a time, so that a burst of changes costs two and answers never cross. */
  async ask() {
    this.#outdated = true
    if (this.#asking) return
    this.#asking = true
    while (this.#outdated) {
      this.#outdated = false
      this.answer = await call(this.route, { conversation: this.conversation }).then(
        (data) => ({ data }),
        (failure) => ({ data: this.answer.data, failure }),
      )
      for (const listener of this.listeners) listener()
    }
    this.#asking = false
  }
}

/** @type {Map<string, Query>} */
const queries = new Map()
const LOADING = {}

/** @param {Atelier.Refresh} event */
export function refresh({ route, conversation }) {
  for (const query of queries.values()) {
    if ((!route || route === query.route) && (!conversation || conversation === query.conversation)) {
      void query.ask()
    }
  }
}

/**
 * @template {keyof Atelier.Answers} Route
 * @param {Route} route
 * @param {string} [conversation]
 * @returns {Answer<Atelier.Answers[Route]>}
 */
export function useQuery(route, conversation) {
  const key = `${route} ${conversation}`
  const subscribe = React.useCallback(
    (/** @type {() => void} */ listener) => {
      const query = queries.get(key) ?? new Query(route, conversation)
      if (query.listeners.size === 0) void query.ask()
      queries.set(key, query)
      query.listeners.add(listener)
      return () => {
        query.listeners.delete(listener)
        if (query.listeners.size === 0) queries.delete(key)
      }
    },
    [key, route, conversation],
  )
  return React.useSyncExternalStore(subscribe, () => queries.get(key)?.answer ?? LOADING)
}
