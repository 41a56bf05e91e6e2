// Lets the page's scripts ask for one more run. Each gives a larger number, which tells its run from earlier ones.

export default function ({ setStateValue }) {
  document.nuisanceTurn = (turn) => setStateValue("turn", turn);
}
