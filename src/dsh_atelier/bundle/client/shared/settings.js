/** A feature's settings, kept up to date. */
import { useQuery } from './query.js'

/** @param {string} feature */
export const useSettings = (feature) =>
  useQuery('settings/read').data?.find(({ name }) => name === feature)?.values
