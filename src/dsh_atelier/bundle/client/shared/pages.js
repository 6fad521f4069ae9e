/** A long list, a page at a time. */
import { button } from './controls.js'
import { html, React } from './dsh.js'

const PREVIOUS = { en: 'Previous', zh: '上一页' }
const NEXT = { en: 'Next', zh: '下一页' }

/** @param {{page: number, count: number, onPage: (page: number) => void}} props */
export function Pager({ page, count, onPage }) {
  if (count < 2) return null
  return html`<nav className="atelier-pager">
    ${button(PREVIOUS, () => onPage(page - 1), { variant: 'ghost', disabled: page === 0 })}
    <span>${page + 1} / ${count}</span>
    ${button(NEXT, () => onPage(page + 1), { variant: 'ghost', disabled: page === count - 1 })}
  </nav>`
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} perPage
 */
export function usePages(items, perPage) {
  const [wanted, setPage] = React.useState(0)
  const count = Math.ceil(items.length / perPage)
  const page = Math.max(0, Math.min(wanted, count - 1))
  const pager = html`<${Pager} page=${page} count=${count} onPage=${setPage} />`
  return { shown: items.slice(page * perPage, (page + 1) * perPage), pager }
}
