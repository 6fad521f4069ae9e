// DSH joins this classic script with other plugins', so it declares no name and only loads our modules.
window.__ModuleLoader__.load({
  id: 'dsh-atelier',
  factory: (require) => ({
    apply(ctx) {
      /** @param {string} file */
      const load = (file) => import(new URL(`api/atelier/ui/${file}`, document.baseURI).href)
      // Not awaited and never rejected: the whole page waits for `apply`, and fails with it.
      load('shared/require.js')
        .then(({ bind }) => bind(require))
        .then(() => load('main.js'))
        .then(({ start }) => start(ctx))
        .catch((error) => console.error('dsh-atelier did not load', error))
    },
  }),
})
