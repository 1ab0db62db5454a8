"""What we tell a student about each mistake. A test holds `docs/mistakes.md` to this list."""

from autograder.checks.engine.verdict import Mistake

DIVISOR_N = (
    "Your working divides by n, as `StandardScaler` and `np.std` do. pandas divides by n − 1, "
    "so their numbers differ slightly. Both are in common use."
)
RANDOMISED = (
    "On a table this large, scikit-learn's `PCA` uses a quick, approximate method, so your last "
    'digits may change from run to run. `svd_solver="full"` gives the exact result.'
)
NEAR_AS_A_SPLIT = (
    "They are close to right, about as close as a part of the rows would give. If you split or "
    "filtered the table, use every row."
)
TURNED = (
    "Your table is transposed, which its labels make clear. The exercise has its rows and columns "
    "the other way round, and `.T` would turn it."
)


def both(first: Mistake, second: Mistake) -> Mistake:
    """Two mistakes in one answer, counted under the first."""
    diagnosis = f"{first.diagnosis} It also shows another mistake: {second.name}."
    advice = f"{first.advice} {second.advice}"
    detail = f"{first.detail} {second.detail}".strip()
    return Mistake(first.name, diagnosis, advice, detail, first.case_of)


NOT_SCALED = Mistake(
    "not scaled",
    "This comes from columns that were not standardised.",
    "Standardise the columns, then try again.",
)
ONLY_CENTRED = Mistake(
    NOT_SCALED.name,
    "These columns are centred, but not scaled.",
    "Divide each by its standard deviation.",
)
COVARIANCES = Mistake(
    NOT_SCALED.name,
    "These are covariances, which depend on each column's unit.",
    "Correlations are the covariances of the standardised columns.",
)
COVARIANCE_EIGENVALUES = Mistake(
    NOT_SCALED.name, "These are the eigenvalues of the covariance matrix.", NOT_SCALED.advice
)
SCALED = Mistake(
    "scaled when it should not be",
    "This comes from standardised columns, or from the correlation matrix.",
    "This exercise keeps the original units: centre the columns, and do not divide them.",
)
NOT_CENTRED = Mistake(
    "not centred",
    "This comes from columns that were not centred, so it measures distance from zero, not "
    "variation about the mean.",
    "Subtract each column's mean first.",
)
DIVIDED_BY_VARIANCE = Mistake(
    "divided by the variance",
    "The columns were divided by their variances.",
    "Divide by the standard deviations, which have the same unit as the data.",
    far_fetched=True,
)
NO_BRACKETS = Mistake(
    "brackets left out",
    "Only the means were divided by the standard deviations, since Python divides before it "
    "subtracts.",
    "Put brackets round the subtraction.",
)
WRONG_AXIS = Mistake(
    "scaled along the wrong axis",
    "Each row was centred or scaled, not each column.",
    "Take the means and standard deviations down the columns, with `axis=0`.",
)
NO_AXIS = Mistake(
    "one mean for the whole table",
    "Every column was centred or scaled by the same number, taken over the whole table.",
    "On an array, `mean` and `std` need `axis=0` to give one number for each column.",
    case_of=NOT_SCALED.name,
    far_fetched=True,
)
ROWS_AS_VARIABLES = Mistake(
    "rows taken as variables",
    "This treats each row as a variable, which is what `np.cov` and `np.corrcoef` do by default.",
    "Pass `rowvar=False`, or use the DataFrame's own method.",
    far_fetched=True,
)
PRODUCT_REVERSED = Mistake(
    ROWS_AS_VARIABLES.name,
    "This multiplies rows with rows, so it compares the observations, and not the variables.",
    "Put the transpose first: `z.T @ z`.",
)
COLUMN_LEFT_IN = Mistake(
    "column left in",
    "A column that does not belong, such as a label, the response or one derived from the others, "
    "went into the analysis.",
    "Drop it first.",
)
TABLE_CHANGED = Mistake(
    "table changed",
    "Your table has changed since it was loaded, and a column that was added to it went into the "
    "analysis.",
    "For a fresh table, run the cell that loads it again, and then your own cell. Add new columns "
    "to a copy, made with `.copy()`.",
)
COLUMN_LEFT_OUT = Mistake(
    "column left out",
    "One of the table's variables, or more, is missing from this.",
    "Look at how you select the columns. Row names are in the index, and are not a column to skip.",
    far_fetched=True,
)
ROW_LEFT_OUT = Mistake(
    "row left out",
    "The table's first or last row is missing from the analysis.",
    "Use every row. Python counts from 0, and the headings are not a row.",
    far_fetched=True,
)
SOME_ROWS = Mistake(
    "only some rows analysed",
    "This comes from only some of the table's rows, as after `train_test_split` or a slice.",
    "This exercise analyses every row, so do not split the table.",
    far_fetched=True,
)
MATRIX_AS_DATA = Mistake(
    "matrix analysed as data",
    "This is a PCA of the covariance or correlation matrix, as if its rows were observations.",
    "Give `PCA` the table itself. It is `eigh` that takes the matrix.",
)

_PREPARE = (
    "Instead, subtract each column's mean and, if the exercise standardises, divide by its "
    "standard deviation."
)
LOGARITHMS = Mistake(
    "logarithms taken",
    "This comes from the logarithms of the values.",
    "The exercise analyses the values as they are.",
    far_fetched=True,
)
MIN_MAX = Mistake(
    "min-max scaling",
    "Each column was divided by its range, as `MinMaxScaler` does. That gives the columns equal "
    "ranges, but not equal variances.",
    _PREPARE,
)
OVERALL_MIN_MAX = Mistake(
    MIN_MAX.name,
    "Every column was divided by one range, taken over the whole table. That leaves the columns' "
    "spreads as unequal as they were.",
    _PREPARE,
    far_fetched=True,
)
BY_MAXIMUM = Mistake(
    "divided by the maximum",
    "Each column was divided by its largest value, as `MaxAbsScaler` does.",
    _PREPARE,
    far_fetched=True,
)
ROBUST_SCALING = Mistake(
    "scaled by quartiles",
    "Each column was divided by the distance between its quartiles, as `RobustScaler` does.",
    _PREPARE,
    far_fetched=True,
)
UNIT_COLUMNS = Mistake(
    "columns normalised",
    "Each column was divided by its length before it was centred, as `normalize` does with "
    "`axis=0`.",
    _PREPARE,
    far_fetched=True,
)
UNIT_ROWS = Mistake(
    "rows normalised",
    "Each row was scaled to length 1, as `Normalizer` and `normalize` do. That is not "
    "standardising, which works on columns.",
    _PREPARE,
    far_fetched=True,
)

_COMPLETE_ROWS = (
    "Keep just the rows that are complete in the columns being analysed, before all else."
)
GAPS_AS_ZERO = Mistake(
    "missing values set to zero", "The missing values were treated as zeros.", _COMPLETE_ROWS
)
GAPS_AS_MEAN = Mistake(
    "missing values set to the mean",
    "The missing values were filled with their column's mean.",
    _COMPLETE_ROWS,
)
COLUMNS_DROPPED = Mistake(
    "columns dropped for missing values",
    "Whole columns were dropped because they had gaps.",
    _COMPLETE_ROWS,
)
TOO_MANY_ROWS_DROPPED = Mistake(
    "too many rows dropped",
    "Rows were dropped for gaps in columns that the analysis does not use.",
    "Select the columns first, and then drop the incomplete rows.",
)
SCALED_BEFORE_DROPPING = Mistake(
    "scaled before dropping rows",
    "The means and standard deviations include rows that were dropped afterwards.",
    _COMPLETE_ROWS,
)
PAIRWISE = Mistake(
    "pairwise missing values",
    "pandas skipped the missing values pair by pair, so the entries of the matrix rest on "
    "different rows.",
    _COMPLETE_ROWS,
)

CROSS_PRODUCTS = Mistake(
    "not divided by n − 1",
    "These are sums of squares or of products. A variance or covariance is their average.",
    "Divide by n − 1.",
)
STANDARD_DEVIATIONS = Mistake(
    "standard deviations for eigenvalues",
    "These are the components' standard deviations. An eigenvalue is a variance.",
    "Square them.",
)
OTHER_DIVISOR = Mistake(
    "divided by the number of variables",
    "The sums were divided by the number of columns, or by one less.",
    "Divide by n − 1, where n is the number of rows: `shape[0]`, not `shape[1]`.",
)
ON_A_DIAGONAL = Mistake(
    "matrix for its diagonal",
    "This is a matrix with the eigenvalues on its diagonal.",
    "Take them out with `np.diag`.",
)
TRUNCATED = Mistake(
    "cut to whole numbers",
    "The values have lost their decimals, as they do when stored in an array of integers.",
    "Convert the data with `.astype(float)` first.",
)
SINGULAR_VALUES = Mistake(
    "singular values for eigenvalues",
    "These are singular values, which are on the scale of a root sum of squares.",
    "Square them, and divide by n − 1.",
)
SINGULAR_NOT_SQUARED = Mistake(
    SINGULAR_VALUES.name,
    "These are singular values that were divided by n − 1, but not squared.",
    "Square them before you divide.",
)
SQUARED_TWICE = Mistake(
    "eigenvalues squared",
    "This comes from the squares of the eigenvalues, which are variances already.",
    "Leave out the squaring.",
    far_fetched=True,
)
PROPORTIONS = Mistake(
    "proportions for eigenvalues",
    "These are shares of the total variance, not the variances themselves.",
    "Do not divide by the total.",
)
ASCENDING = Mistake(
    "ascending order",
    "These run from the smallest component to the largest, as `eigh` returns them.",
    "PC1 is the largest, so reverse the eigenvalues first.",
)
UNSORTED = Mistake(
    "unsorted",
    "The values are right but out of order. `eig` returns them in no particular order.",
    "Sort them, largest first.",
    far_fetched=True,
)
PER_CENT = Mistake(
    "per cent for proportion",
    "This is in per cent, and the exercise asks for a proportion, between 0 and 1.",
    "Leave out the factor of 100.",
)
PROPORTION_FOR_PER_CENT = Mistake(
    "proportion for per cent", "These are proportions, not percentages.", "Multiply by 100."
)
CUMULATIVE = Mistake(
    "cumulative for individual",
    "This is the running total over the components so far.",
    "Give each component's own value, without those before it.",
)
INDIVIDUAL = Mistake(
    "individual for cumulative",
    "This is each component's own share.",
    "Add up the shares of all the components so far.",
)
LAST_TOTAL_ONLY = Mistake(
    "sum for running total",
    "This is the total of all the shares that were asked for.",
    "Give the total after each component, with `cumsum` in place of `sum`.",
)
PVE_FROM_SD = Mistake(
    "PVE from standard deviations",
    "This shares out standard deviations, or singular values. It is variances that add up.",
    "Square them before dividing by the total.",
)
PVE_OF_KEPT = Mistake(
    "PVE over the kept components",
    "This divides by the variance of the kept components only, as if nothing had been lost.",
    "Divide by the total over all components.",
)
NOT_A_SHARE = Mistake(
    "eigenvalues for proportions",
    "This is variance itself, not a share of it.",
    "Divide by the total variance.",
)

TRANSPOSED = Mistake(
    "transposed",
    "This has one component in each row, as scikit-learn's `components_` and the SVD's `Vt` do.",
    "Transpose it, so that each component is a column.",
)
ROW_FOR_COLUMN = Mistake(
    "transposed",
    "This reads the matrix of loadings the wrong way round, with rows for columns.",
    "In the loadings, each component is a column. `eigh` returns them so, but `components_` and "
    "`Vt` have one in each row.",
)
VECTORS_UNSORTED = Mistake(
    "vectors not sorted with their values",
    "These belong to real components, but not to the right ones in the right order.",
    "When you sort the eigenvalues, put the columns of eigenvectors in that same order.",
)
ROWS_REVERSED = Mistake(
    "rows reordered for columns",
    "The rows of the eigenvector matrix were reversed, which mixes up the variables.",
    "Reorder its columns: `vectors[:, order]`.",
)
VARIABLES_MIXED = Mistake(
    "weights on the wrong variables",
    "These come from a real component's weights, but the weights are with the wrong variables.",
    "Keep the variables in the table's order. To sort eigenvectors, reorder the columns, with "
    "`vectors[:, order]`, and not the rows.",
)
EIG_EXCHANGED = Mistake(
    "eigenvalues and eigenvectors exchanged",
    "The eigenvalues and the eigenvectors have been taken for each other.",
    "`eig` and `eigh` return the eigenvalues first: `values, vectors = np.linalg.eigh(matrix)`.",
)
SIGNS_DROPPED = Mistake(
    "signs of the loadings lost",
    "These are the absolute values or the squares of the loadings.",
    "Keep the loadings as they are: their signs say which variables move in opposite directions.",
)
OTHER_RESULT = Mistake(
    "another result of the analysis",
    "This is a different result from the one that the exercise asks for.",
    "Eigenvalues have one number for each component, loadings have a row for each variable, and "
    "scores have a row for each observation.",
)
TABLE_TRANSPOSED = Mistake(
    TRANSPOSED.name,
    "The values are right, but the rows and the columns are exchanged.",
    "Transpose it, with `.T`.",
)
RESHAPED = Mistake(
    "reshaped for transposed",
    "A table was turned with `reshape`, which refills it row by row, and so puts the values in the "
    "wrong places.",
    "To exchange rows and columns, use `.T`.",
    far_fetched=True,
)
COLUMNS_REORDERED = Mistake(
    "columns reordered",
    "The values are right, but the columns are in another order, or under each other's names.",
    "Keep the columns in their original order.",
)
ROWS_REORDERED = Mistake(
    "rows reordered",
    "The values are right, but they are in another order, or beside each other's names.",
    "Keep them in the order that the exercise asks for. Sorting an array loses which is which.",
)
CORRELATIONS_FOR_LOADINGS = Mistake(
    "correlations for loadings",
    "These are stretched by each component's standard deviation, as the variables' correlations "
    "with it are. Some software calls those loadings.",
    "Here the loadings are the weights themselves, and each column has length 1.",
)
LOADINGS_STRETCHED = Mistake(
    "loadings stretched",
    "Each component's loadings were multiplied by its eigenvalue or by its singular value.",
    CORRELATIONS_FOR_LOADINGS.advice,
)
LOADINGS_FOR_CORRELATIONS = Mistake(
    "loadings for correlations",
    "These are the loadings, which are weights.",
    "A correlation also depends on the component's standard deviation.",
)
TIMES_EIGENVALUE = Mistake(
    "eigenvalue for standard deviation",
    "The loadings were multiplied by the components' variances.",
    "Use their standard deviations.",
    far_fetched=True,
)
COVARIANCES_WITH_PCS = Mistake(
    "not divided by the variable's SD",
    "A loading times its component's standard deviation is a correlation only for standardised "
    "variables.",
    "These are unscaled, so also divide by each variable's standard deviation.",
)
COS2_FOR_CONTRIBUTIONS = Mistake(
    "cos2 for contributions",
    "These are squared correlations: how much of each variable the component holds.",
    "A contribution is how much of the component the variable makes up. Start from the loadings.",
)
RAW_PROJECTED = Mistake(
    "raw data projected",
    "The loadings are right, but they were applied to data that was not prepared as it was for "
    "the fit.",
    "Centre it, and scale it if the fit was scaled, before you multiply.",
)
FITTED_UNSCALED = Mistake(
    "fitted before scaling",
    "The standardised data was projected, but on components that were fitted to the unscaled data.",
    "Give `fit` and `transform` the same standardised table.",
)
WHITENED = Mistake(
    "scores rescaled",
    "Every component here has the same spread, as the SVD's `U` does.",
    "The scores' variance should be the eigenvalue. Multiply the data by the loadings.",
)
SCORES_OVER_RANGE = Mistake(
    "scores divided by their range",
    "Each component's scores were divided by their own range, or by their own largest value. "
    "That changes the distances and angles between the points.",
    "Keep the scores as they are, so that their spread shows each component's variance.",
)
SCORES_STRETCHED = Mistake(
    "scores stretched",
    "Each component's scores were multiplied by its standard deviation or by its variance.",
    "Multiply the data by loadings whose columns have length 1, and by nothing else.",
)
BIPLOT_POINTS = Mistake(
    WHITENED.name,
    "These points have the same spread along both axes, as in a biplot at `scale=1`.",
    "Draw the scores themselves, or use `scale=0`.",
)
REFITTED = Mistake(
    "PCA refitted on the new rows",
    "The components were fitted again on the new rows, so they are different axes.",
    "Keep the training rows' means, scales and loadings: `transform`, not `fit_transform`.",
)
RESCALED = Mistake(
    "new rows scaled by themselves",
    "The new rows were centred or scaled with their own means and standard deviations.",
    "Use those of the training rows.",
)
FITTED_ON_ALL = Mistake(
    "fitted on held-out rows",
    "The held-out rows took part in the scaling or the PCA.",
    "Fit every step on the training rows alone. A `Pipeline` does that for you.",
)

SMALLEST_KEPT = Mistake(
    ASCENDING.name,
    "This keeps the smallest components, which `eigh` puts first.",
    "Reorder the columns of eigenvectors, largest eigenvalue first, before you keep any.",
)
K_OFF_BY_ONE = Mistake(
    "k off by one",
    "This is out by one component.",
    "Python counts from 0, so PC1 is at position 0, and `[:k]` takes the first k.",
)
OTHER_K = Mistake(
    "another number of components",
    "The number of components is not the one that was asked for.",
    "Pass the exercise's number as `k`.",
)
ALL_COMPONENTS = Mistake(
    "all components kept", "This uses every component.", "Keep only those that were asked for."
)
STANDARD_UNITS = Mistake(
    "left in standard units",
    "This is still in standard units.",
    "Undo the standardising, to get back to each variable's own unit.",
)
ORIGINAL_UNITS = Mistake(
    "original units for standard units",
    "This is in the variables' own units.",
    "The exercise asks for standard units.",
)
MEAN_NOT_RESTORED = Mistake(
    "mean not added back", "This is still centred on zero.", "Add each column's mean back, last."
)
SCALE_NOT_RESTORED = Mistake(
    "scale not restored",
    "The means were added back, but the standard deviations were not undone first.",
    "Multiply by the standard deviations, and then add the means.",
)
MEAN_ADDED_FIRST = Mistake(
    "steps undone in the wrong order",
    "The means were added back before the scaling was undone, so they were multiplied too.",
    SCALE_NOT_RESTORED.advice,
)
MIXED_DIVISORS = Mistake(
    "scaling undone with other standard deviations",
    "The data was scaled with one kind of standard deviation and scaled back with the other: "
    "`StandardScaler` and `np.std` divide by n, and pandas by n − 1.",
    "Multiply by the very numbers that you divided by.",
    far_fetched=True,
)
OTHER_MEASURE = Mistake(
    "another measure of error",
    "These are the right errors, summarised in another way.",
    "Check whether the exercise asks for a sum, a mean, a root or a share.",
)
SCORE_SLOPES = Mistake(
    "slopes on scores",
    "These are the slopes on the components, not on the predictors.",
    "Carry them back through the loadings.",
)
TIMES_SCALE = Mistake(
    "multiplied by the scale",
    "The slopes were multiplied by the predictors' standard deviations.",
    "A slope is per unit of its predictor, so divide.",
)
WITH_INTERCEPT = Mistake(
    "intercept among the slopes", "The intercept is in with the slopes.", "Leave it out."
)
NO_INTERCEPT = Mistake(
    "intercept left out",
    "These predictions lack the intercept.",
    "Scores average zero, so the intercept is the training rows' mean response.",
)
TRAINING_ERROR = Mistake(
    "training error for CV error",
    "This is the error on the rows that the model was fitted to, which flatters it.",
    "Predict each fold from a model fitted without it.",
)
NEGATED = Mistake(
    "negated MSE",
    "A squared error cannot be negative. scikit-learn negates it so that higher is better.",
    "Change the sign.",
)
R_SQUARED = Mistake(
    "R² for MSE",
    "This is R², which `cross_val_score` gives unless told otherwise.",
    'Pass `scoring="neg_mean_squared_error"`, and change the sign of the result.',
)
SWAPPED_AXES = Mistake(
    "axes swapped", "The right data is drawn, but with x and y exchanged.", "Swap them."
)
COUNTED_FROM_ZERO = Mistake(
    "components counted from 0",
    "The heights are right, but the horizontal axis does not number the components 1, 2, 3...",
    "Give the plot its x values too.",
)
NO_AXIS_LABEL = Mistake(
    "axis not labelled",
    "The data is right, but an axis has no label.",
    "Say what each shows, with `ax.set_xlabel` and `ax.set_ylabel`.",
)
WRONG_AXIS_LABEL = Mistake(
    "axis mislabelled",
    "The data is right, but an axis label names another component.",
    "Compare each label with the column that you drew.",
)
NAMES_MISPLACED = Mistake(
    "names on the wrong points",
    "The points are right, but some names stand at other rows' points.",
    "Take each name and its coordinates from the same row.",
)
LEGEND_MISMATCHED = Mistake(
    "legend does not match the points",
    "The points are right, but the legend gives some of them the wrong group.",
    "Take each group's name, colour and points from the same rows.",
)
VARIABLES_FOR_ROWS = Mistake(
    "variables named for rows",
    "These are variables, and the exercise asks for the names of rows.",
    "Look at the ends of the scores, not of the loadings.",
)
ONE_END = Mistake(
    "one end only",
    "These all lie at the same end of the component.",
    "Take the highest and the lowest, since a component's sign is arbitrary.",
)
ROW_SHARES_SWAPPED = Mistake(
    "cos² and contributions swapped",
    "The squared scores are divided by the wrong totals.",
    "A row's cos² divides by that row's total, and its contribution by the component's total.",
)
COS2_OF_KEPT = Mistake(
    "cos² of the kept components",
    "Each row's total was taken over the kept components alone, so every row seems well shown.",
    "Take it over all the components.",
)
T2_NOT_WEIGHTED = Mistake(
    "scores not divided by their variances",
    "This is the plain squared distance, in which the first component counts most.",
    "Divide each squared score by its eigenvalue before you add them.",
)
T2_BY_SD = Mistake(
    "squared scores divided by standard deviations",
    "Each squared score was divided by its component's standard deviation.",
    "Divide it by the variance, which is the eigenvalue.",
)
Q_AVERAGED = Mistake(
    "Q averaged", "This is the mean of each row's squared residuals.", "Q is their sum."
)
ROOT_TAKEN = Mistake(
    "square root taken", "These are square roots.", "T² and Q are both sums of squares."
)
OTHER_DISTANCE = Mistake(
    "T² and Q swapped",
    "This is the other distance.",
    "T² is measured within the kept components, and Q in what they leave out.",
)
COVARIANCE_WITH_SCORES = Mistake(
    "covariances with the scores",
    "These are covariances with the scores, which depend on the variable's unit.",
    "Use correlations.",
)
NOT_ROTATED = Mistake(
    "not rotated", "These are the loadings before the rotation.", "Multiply by the rotation matrix."
)
EIGENVECTORS_ROTATED = Mistake(
    "eigenvectors rotated",
    "The columns that were rotated have length one.",
    "Multiply each by its component's standard deviation first.",
)
NO_KAISER_NORMALISATION = Mistake(
    "no Kaiser normalisation",
    "The rotation was found without first giving each variable's row length one.",
    "Normalise the rows, rotate, and give them their lengths back.",
)
FILLED_WITH_MEANS = Mistake(
    "gaps filled with means",
    "Each gap holds its column's mean, which ignores the rest of its row.",
    "Fill the gaps from the components.",
)
KNOWN_CELLS_REPLACED = Mistake(
    "known cells replaced",
    "Every cell was rebuilt from the components, including those that were measured.",
    "Change only the gaps.",
)
NOT_FINITE = Mistake(
    "missing or infinite values",
    "This holds missing (NaN) or infinite values.",
    "Look for gaps in the data, a division by zero, or pandas lining up labels that differ.",
)
NOT_BY_HAND = Mistake(
    "not by hand",
    "This exercise is by hand, but the function hands its work to a library.",
    "Write the steps out.",
)
KEPT_FOR_LOST = Mistake(
    "share kept for share lost",
    "This is the share that the components keep.",
    "The exercise asks for what they lose.",
)
