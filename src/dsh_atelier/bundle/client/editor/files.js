/** DSH opens a tab for each file. Ours hands the file to the one editor tab and closes. */
import { React } from '../shared/dsh.js'
import { EDITOR_TAB } from './tab.js'

export const FILE_TAB = 'atelier-editor-file'

/** @param {string} address */
export function fileOf(address) {
  const match = /^dsh-resource:\/\/file\/(?:session\/[^/]+\/([^?#]+)|absolute\/([^?#]+))/.exec(address)
  try {
    if (!match) return undefined
    const absolute = match[2] && decodeURIComponent(match[2])
    return absolute ? (/^[a-z]:/i.test(absolute) ? absolute : `/${absolute}`) : decodeURIComponent(match[1])
  } catch {
    return undefined
  }
}

/** @param {Page.TabProps} props */
export function FileTab({ useTabInfo }) {
  const { navigation, actions } = useTabInfo().tab
  const { address, params } = navigation
  React.useEffect(() => {
    actions.openTab(EDITOR_TAB, {
      replaceTab: true,
      params: { path: fileOf(address), line: params?.line, at: Date.now() },
    })
  }, [actions, address, params?.line])
  return null
}
