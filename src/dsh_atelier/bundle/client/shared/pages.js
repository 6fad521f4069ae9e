/** A long list, a page at a time. */
import { Button, html, React } from './dsh.js'
import { say } from './language.js'

const PREVIOUS = { en: 'Previous', zh: '上一页' }
const NEXT = { en: 'Next', zh: '下一页' }

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} perPage
 */
export function usePages(items, perPage) {
  const [wanted, setPage] = React.useState(0)
  const count = Math.ceil(items.length / perPage)
  const page = Math.max(0, Math.min(wanted, count - 1))
  const pager =
    count > 1 &&
    html`<nav className="atelier-pager">
      <${Button} size="sm" disabled=${page === 0} onClick=${() => setPage(page - 1)}>${say(PREVIOUS)}<//>
      <span>${page + 1} / ${count}</span>
      <${Button} size="sm" disabled=${page === count - 1} onClick=${() => setPage(page + 1)}>${say(NEXT)}<//>
    </nav>`
  return { shown: items.slice(page * perPage, (page + 1) * perPage), pager, rewind: () => setPage(0) }
}
